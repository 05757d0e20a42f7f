"""The one exception that stands for bad input rather than for a bug."""


class InputError(ValueError):
    """Input that cannot be used. The message names the file, the place and the cause."""
