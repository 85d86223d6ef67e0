"""What Pinch raises. Each message is complete and ready to show."""

from typing import Any


class Error(Exception):
    """The base of Pinch's errors."""


class InputError(Error, ValueError):
    """An array, file or setting cannot be used as given."""


class OutputError(Error, OSError):
    """A file could not be written."""


class Refuted(Error):
    """A certificate does not prove what it claims."""


class InternalError(Error):
    """A check of Pinch's own work failed. Please report it."""


class InputWarning(UserWarning):
    """Something was accepted, but may not be what was meant."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended the work early. `result` is what the call would have returned so far."""

    result: Any


def with_result(error: BaseException, result: object) -> BaseException:
    """The error to raise in place of one that has ended some work."""
    if isinstance(error, KeyboardInterrupt):
        error = Interrupted("the work so far is this exception's `result`; "
                            "at a prompt, that is `sys.last_value.result`")
    vars(error)["result"] = result
    return error
