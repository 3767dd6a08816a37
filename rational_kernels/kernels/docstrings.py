"""Parameters that many classes share are described once, and shown by `help()` on each."""

import inspect
import re
from typing import Any


class InheritsDocs:
    """In a subclass's docstring, "(inherited Args)" becomes the nearest base's Args entries.

    "(inherited Attributes)" works alike. Docstrings without either are left as they are.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for title in re.findall(r"\(inherited (Args|Attributes)\)", cls.__doc__ or ""):
            bases = "\n\n".join(inspect.cleandoc(base.__doc__ or "") for base in cls.__mro__[1:])
            entries = bases.partition(f"\n{title}:\n")[2].partition("\n\n")[0].strip()
            own = inspect.cleandoc(cls.__doc__ or "")
            cls.__doc__ = own.replace(f"(inherited {title})", entries)
