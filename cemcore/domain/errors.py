"""Errors whose text is meant for the user: what is wrong, where, and what to do."""


class CemcoreError(Exception):
    """The pages and the CLI show these as one plain message."""


class InputError(CemcoreError):
    """A file or a value cannot be used. Nothing was stored."""


class WorkspaceError(CemcoreError):
    """The workspace file cannot be opened or written."""
