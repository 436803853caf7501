"""The errors that a user can act on. Each names the thing, the cause and the next step."""


class MeshError(Exception):
    """Something kept us from doing what was asked."""

    code = "failure"
    exit_status = 4


class BadInput(MeshError):
    """An argument or a file that the user gave can't be used."""

    code = "bad_input"
    exit_status = 2


class NotPermitted(MeshError):
    """The caller may not do this."""

    code = "not_permitted"
    exit_status = 2


class Busy(MeshError):
    """Another process held a lock for longer than the caller could wait."""

    code = "busy"
