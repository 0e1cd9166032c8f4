"""The errors that users are meant to read. Each message says what was wrong, where, and what to do."""


class CpfError(Exception):
    """Bad input or a refused request. It is shown without a traceback."""


class NotFoundError(CpfError):
    """Something was named that does not exist."""


class ForbiddenError(CpfError):
    """The request needs a role that the user does not have."""


class ConflictError(CpfError):
    """The request clashes with what happened meanwhile, or with what is under way."""


class LockedError(ConflictError):
    """Another job holds the project's lock."""
