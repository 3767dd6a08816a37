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
    """Made from the parts of a `Message`."""

    def __init__(self, *parts: str | Parameter) -> None:
        super().__init__(Message(*parts))

    @property
    def parameters(self) -> list[str]:
        """The names of the parameters that the message blames or advises changing."""
        return [part.name for part in self.args[0].parts if isinstance(part, Parameter)]


class InputError(UserError, ValueError):
    """An argument or the data has a value that cannot be used."""


class InputTypeError(UserError, TypeError):
    """An argument or the data is of the wrong kind."""


class DivergenceError(InputError, ArithmeticError):
    """A sum over paths has no limit."""


class FormatError(InputError):
    """A file is damaged, or of a kind that cannot be read."""


class SizeLimitError(InputError):
    """An input or a result is larger than the stated limit."""
