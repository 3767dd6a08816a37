"""The errors that a user can mend. Their messages hold the names of parameters as data."""

import importlib
from types import ModuleType

import svm.errors
from wfst.errors import InputError, InputTypeError, Message, Parameter, UserError

__all__ = ["InputError", "InputTypeError", "Message", "Parameter", "import_extra"]


class MissingExtraError(UserError, ModuleNotFoundError):
    """An optional package is not installed."""


USER_ERRORS = (UserError, svm.errors.UserError)


def import_extra(module: str, advice: str) -> ModuleType:
    try:
        importlib.import_module(module.partition(".")[0])
        return importlib.import_module(module)
    except ModuleNotFoundError:
        raise MissingExtraError(advice) from None
