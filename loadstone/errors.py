"""Failures that users can act on. Each message is one sentence that names the cause."""

from collections.abc import Sequence


class LoadstoneError(Exception):
    """Shown to the user as it is, with no traceback."""


class InvalidInputError(LoadstoneError, ValueError):
    """An option, argument or table that makes no sense."""


class UnknownTickerError(LoadstoneError, LookupError):
    """A ticker that the data does not hold."""

    def __init__(self, message: str, ticker: str = "", meant: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.ticker, self.meant = ticker, meant


class FormerMemberError(UnknownTickerError):
    """A company that has left the index, of which the data holds only the membership."""


class MissingDataError(LoadstoneError):
    """The question needs data that is absent; the message says how to get it."""


class UnreadableFileError(InvalidInputError):
    """A user's file that is malformed, ambiguous or past a limit."""


class SnapshotError(LoadstoneError):
    """A snapshot that cannot be written or opened."""


class NewerFormatError(SnapshotError):
    """A snapshot written by a later release."""
