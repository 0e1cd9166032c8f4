"""What a task raises to end its work on an item. Any other exception fails the item, and its traceback is logged."""

from django.db.utils import InterfaceError, OperationalError

from projects.errors import CpfError


class ItemError(CpfError):
    """Fail the item, for a cause that the message explains."""


class JobError(CpfError):
    """Fail the whole job."""


class Skip(Exception):
    """End the item in a bin, with a note that says why. It has not failed."""

    def __init__(self, note: str, bin: str = "left-out") -> None:
        super().__init__(note)
        self.bin = bin


class Postpone(Exception):
    """Forget this walk, and start the item again later. The worker is free meanwhile."""

    def __init__(self, seconds: float, note: str = "") -> None:
        super().__init__(note)
        self.seconds = seconds


class Interrupted(BaseException):
    """The engine is taking the work back. Tasks must let this pass."""


# Trouble with our own database is no fault of the item in hand, which is simply done again.
TRANSIENT_DB_ERRORS = (OperationalError, InterfaceError)


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, CpfError) else f"{type(error).__name__}: {error}".removesuffix(": ")
