"""The one error type for bad input."""


class InputError(Exception):
    """Bad input. The message names the file or setting, the place and the cause."""
