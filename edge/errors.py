"""Errors whose message is meant for the user: the command prints it as one line."""


class EdgeError(Exception):
    """The job failed."""

    exit_status = 1


class InputError(EdgeError):
    """The usage, the configuration or an input is at fault."""

    exit_status = 2


class CameraError(EdgeError):
    """A camera gave no picture. The daemon tries it again."""
