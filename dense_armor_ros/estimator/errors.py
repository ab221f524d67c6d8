"""The one exception that means "fix your input" rather than "report a bug"."""


class InputError(ValueError):
    """A file, parameter or label cannot be used. The message names the place and the cause."""
