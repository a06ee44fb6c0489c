"""Secrets that are told by what stands around them: a flag, an assignment, a header, a URL, a table or a sentence."""

import re
from functools import lru_cache

from harness_retro.redaction.context import FLAGS
from harness_retro.redaction.names import NAME, NAME_HINTS
from harness_retro.redaction.places.assignments import BY_NAME, IN_CODE
from harness_retro.redaction.places.commands import IN_COMMANDS
from harness_retro.redaction.places.requests import IN_ADDRESSES, IN_HEADERS
from harness_retro.redaction.places.sentences import IN_SENTENCES
from harness_retro.redaction.places.tables import IN_TABLES

# Each family has a sieve of its own, which only sees the texts that hold one of the family's hints.
FAMILIES = (IN_ADDRESSES, IN_COMMANDS, (*IN_HEADERS, *IN_TABLES, *BY_NAME, *IN_CODE, *IN_SENTENCES))
CONTEXTS = tuple(context for family in FAMILIES for context in family)

_SECRET_KEY = rf"(?: {NAME} | ^pass | authorization | cookie )$"


@lru_cache(maxsize=1000)
def names_a_secret(key: str) -> bool:
    has_hint = any(map(key.lower().__contains__, (*NAME_HINTS, "cookie")))
    return has_hint and re.search(_SECRET_KEY, key, FLAGS) is not None
