"""What earlier runs learned from the history of repositories, and need not ask git again."""

from msgspec import Struct

from harness_retro.repos.line_dates import DatedFiles
from harness_retro.repos.removals import KnownRemovals


class KnownHistory(Struct, frozen=True):
    """Both are by the folder's path. They are brought up to date by those who use them."""

    dated: dict[bytes, DatedFiles] = {}
    removals: dict[bytes, KnownRemovals] = {}
