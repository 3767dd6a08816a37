"""The errors that a user can mend. Any other exception is a fault of the library."""

from typing import Any, NamedTuple, Self


class Parameter(NamedTuple):
    """A parameter that a message names, with the value that it advises, if any."""

    name: str
    value: Any = None
    wording: str = ""  # in place of Python's name=value

    def __str__(self) -> str:
        return self.wording or (self.name if self.value is None else f"{self.name}={self.value!r}")


class Message(str):
    """Text that remembers which of its parts are parameters, so that a command can spell flags.

    It serves wherever a str does: in an error, a warning or a log.
    """

    parts: tuple[str | Parameter, ...]

    def __new__(cls, *parts: str | Parameter) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = tuple(inner for part in parts for inner in getattr(part, "parts", [part]))
        return message


class UserError(Exception):
    """Made from the parts of a `Message`. Other arguments are kept, as any exception keeps them."""

    def __init__(self, *parts: Any) -> None:
        is_text = parts and all(isinstance(part, str | Parameter) for part in parts)
        super().__init__(*([Message(*parts)] if is_text else parts))

    @property
    def parameters(self) -> list[str]:
        """The names of the parameters that the message blames or advises changing."""
        parts = (part for argument in self.args for part in getattr(argument, "parts", ()))
        return [part.name for part in parts if isinstance(part, Parameter)]


class InputError(UserError, ValueError):
    """An argument or the data has a value that cannot be used."""


class InputTypeError(UserError, TypeError):
    """An argument or the data is of the wrong kind."""


class DivergenceError(InputError, ArithmeticError):
    """A sum over paths has no limit. It is both a ValueError and an ArithmeticError.

    The usual causes are a negative TROPICAL cycle, and REAL or LOG cycles whose mass reaches 1.

    Args:
        *parts: The pieces of the message, which are joined without spaces.

    Example:
        >>> import wfst
        >>> growing = wfst.Fst.from_arcs([(0, 0, "a", "a", 2.0)], finals=[0])
        >>> try:
        ...     wfst.total_weight(growing)
        ... except wfst.DivergenceError:
        ...     print("1 + 2 + 4 + ... has no limit")
        1 + 2 + 4 + ... has no limit
    """


class FormatError(InputError):
    """A file is damaged, or of a kind that cannot be read. It is a ValueError.

    Args:
        *parts: The pieces of the message, which are joined without spaces.

    Example:
        >>> import pathlib
        >>> import wfst
        >>> _ = pathlib.Path("damaged.txt").write_text("0 1 a b heavy")
        >>> try:
        ...     wfst.read("damaged.txt")
        ... except wfst.FormatError as error:
        ...     print(str(error).partition(":")[0])
        damaged.txt, line 1
    """


class SizeLimitError(InputError):
    """An input or a result is larger than the stated limit. It is a ValueError.

    Args:
        *parts: The pieces of the message, which are joined without spaces.

    Example:
        >>> import wfst
        >>> try:
        ...     wfst.regex("...").expand("ACGT", max_size=10)
        ... except wfst.SizeLimitError as error:
        ...     print(str(error).partition(";")[0])
        expanding over 4 symbols gives 12 arcs, more than 10
    """
