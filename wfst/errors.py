"""Errors that callers may want to tell apart. Each is also a ValueError."""


class DivergenceError(ValueError, ArithmeticError):
    """A sum over paths has no limit."""


class FormatError(ValueError):
    """A file is damaged, or of a kind that cannot be read."""


class SizeLimitError(ValueError):
    """An input or a result is larger than the stated limit."""
