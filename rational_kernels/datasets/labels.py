"""Labels as people type them: class names with slips in them, and numbers in either notation."""

import re
import unicodedata
from collections import Counter, defaultdict

from ..runtime.errors import warn
from .columns import finite_number
from .records import Record, flag, listed, log, shown

_TYPOGRAPHY = str.maketrans("−．\xa0\u202f", "-.  ")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,' ]\d{3})+")


def class_names(labels: list[str], name: str) -> list[str]:
    """Labels without the spaces around them, with a warning for any that look like one class."""
    counts = Counter(labels)
    cleaned = {label: unicodedata.normalize("NFC", label.strip()) for label in counts}
    alike = defaultdict(list)
    for label in counts:
        alike[_likeness(label)].append(label)
    for spellings in [spellings for spellings in alike.values() if len(spellings) > 1][:10]:
        merged = len({cleaned[label] for label in spellings}) == 1
        warn(
            f"{name}: the labels {listed(spellings)} differ only by case, spaces or notation; "
            + ("they count as one class" if merged else "they stay separate classes")
        )
    return [cleaned[label] for label in labels]


def _likeness(label: str) -> str:
    text = "".join(unicodedata.normalize("NFKC", label).casefold().split())
    return text.removesuffix(".0").rstrip(".") or text


def targets(records: list[Record], decimal: str | None, name: str) -> list[float]:
    """Labels as finite numbers. 1,234 has two readings, so thousands separators need `decimal`."""
    texts = [(record.label or "").strip().translate(_TYPOGRAPHY) for record in records]
    mark = decimal or _decimal_mark(texts, records, name)
    values = []
    for text, record in zip(texts, records, strict=True):
        whole, point, fraction = text.partition(mark)
        if decimal and _GROUPED.fullmatch(whole):
            whole = re.sub(r"[.,' ]", "", whole)
        plain = whole + "." * len(point) + fraction
        if "." in whole or finite_number(plain) is None:
            problem = f"the target {shown(record.label)} is not a finite number"
            if not re.fullmatch(r"[-+]?[\d.,' ]+", text):
                raise record.error(f"{problem}; correct it, or check ", flag("label_column"))
            raise record.error(
                f"{problem} with {mark!r} as its decimal mark; name the mark with ",
                flag("decimal"),
                ", which also allows thousands separators",
            )
        values.append(float(plain))
    return values


def _decimal_mark(texts: list[str], records: list[Record], name: str) -> str:
    with_comma = [position for position, text in enumerate(texts) if "," in text]
    if not with_comma or any("." in text and "," not in text for text in texts):
        return "."
    if all(_GROUPED.fullmatch(texts[position]) for position in with_comma):
        record = records[with_comma[0]]
        problem = f"the comma in {shown(record.label)} could mark decimals or thousands"
        advice = flag("decimal", ","), " for decimals or ", flag("decimal", "."), " for thousands"
        raise record.error(f"{problem}; give ", *advice)
    log.info("%s: the targets have decimal commas", name)
    return ","
