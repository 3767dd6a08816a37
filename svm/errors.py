"""The errors that a user can mend. Any other exception is a fault of the library."""

from typing import NamedTuple, Self


class Parameter(NamedTuple):
    """A parameter that a message names."""

    name: str

    def __str__(self) -> str:
        return self.name


class Message(str):
    """Text that keeps its `parts`, so that a command line can spell a parameter as its flag."""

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
        return [part.name for part in self.args[0].parts if isinstance(part, Parameter)]


class InputError(UserError, ValueError):
    """An argument or the data has a value that cannot be used."""


class InputTypeError(UserError, TypeError):
    """An argument or the data is of the wrong kind."""
