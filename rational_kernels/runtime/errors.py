"""The errors that a user can mend. Their messages hold the names of parameters as data."""

import importlib
import warnings
from types import ModuleType

import svm.errors
from wfst.errors import InputError, InputTypeError, Message, Parameter, UserError

__all__ = ["InputError", "InputTypeError", "Message", "Parameter", "import_extra", "warn"]


class MissingExtraError(UserError, ModuleNotFoundError):
    """An optional package is not installed."""


USER_ERRORS = (UserError, svm.errors.UserError)


def warn(*parts: str | Parameter) -> None:
    warnings.warn(Message(*parts), stacklevel=2)


def import_extra(module: str, advice: str) -> ModuleType:
    try:
        importlib.import_module(module.partition(".")[0])
        return importlib.import_module(module)
    except ModuleNotFoundError as absent:
        (error := MissingExtraError(advice)).name = absent.name
        raise error from None
