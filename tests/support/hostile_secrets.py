"""Gives each secret pattern long runs, past the sieve, which would clear most. test_limits.py runs it under a cap."""

import re

from harness_retro.redaction import formats
from harness_retro.redaction.contexts import CONTEXTS
from harness_retro.redaction.redactor import _replace_values

# A context is tried at each of its hints, and must not look far ahead from there.
for context in CONTEXTS:
    hints = "".join(hint + joint for joint in ("", "_", ":", "=", ">", '="', ": it ") for hint in context.hints[:2])
    for run in (hints * 100, f"{context.hints[0]}_" * 2000):
        for tail in "x ":
            _replace_values(context, run + tail * 2_000_000)

for unit in ("a", "9", "a-", "a.", "M-", "eyJ", "sk-", "t1.", "SG.", "1234567:"):
    for source in (formats.TOKEN, formats.UNKNOWN_KEY):
        re.sub(source, "", unit * (300_000 // len(unit)), flags=re.ASCII)
print("done")
