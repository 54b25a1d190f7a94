"""The library's statuses, as exceptions, and its warnings."""


class Error(Exception):
    """Anything that covey reports."""


class InputError(Error, ValueError):
    """A scenario, a file that it names, a setting or a snapshot is wrong."""


class ArgumentError(Error, ValueError):
    """An argument cannot be used. Nothing has changed."""


class StaleError(Error, LookupError):
    """A boid or a request has gone."""


class RunError(Error, RuntimeError):
    """A step failed, or the system refused something."""


class ClosedError(Error, ValueError):
    """The world has been closed."""


class WorldWarning(UserWarning):
    """Something suspicious that is no error, such as a restart or a goal that had to be moved."""


def exception_for(status: int, message: bytes) -> Exception:
    kinds: dict[int, type[Exception]] = {
        1: InputError, 2: ArgumentError, 3: MemoryError, 7: StaleError}
    return kinds.get(status, RunError)(message.decode(errors="replace"))
