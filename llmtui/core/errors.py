"""The errors that a front end shows as a message. Anything else is a bug."""


class LlmtuiError(Exception):
    """A failure whose message names the cause and, where there is one, the fix."""


class InputError(LlmtuiError):
    """A file, option or setting that cannot be used as given."""


class StoreError(LlmtuiError):
    """The store cannot be opened or written."""


def describe(error: BaseException) -> str:
    """Returns the error's message, without the errno that the operating system puts first."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or type(error).__name__
