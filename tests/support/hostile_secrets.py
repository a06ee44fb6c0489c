"""Gives each secret pattern long runs, past the sieve, which would clear most. test_limits.py runs it under a cap."""

import re
from pathlib import Path

from harness_retro.redaction import formats
from harness_retro.redaction.contexts import CONTEXTS
from harness_retro.redaction.redactor import Redactor, _replace_values

PASTED = Path(__file__).with_name("pasted_secrets.txt").read_text(encoding="utf-8").splitlines()

# A context is tried at each of its hints, and must not look far ahead from there.
for context in CONTEXTS:
    hints = "".join(hint + joint for joint in ("", "_", ":", "=", ">", '="', ": it ") for hint in context.hints[:2])
    for run in (hints * 100, f"{context.hints[0]}_" * 2000):
        for tail in "x ":
            text = run + tail * 2_000_000
            _replace_values(context, text, text)

# Every way to paste a secret, over and over: whole, and cut before its value.
for sample in (line.replace("⏎", "\n") for line in PASTED):
    for unit in (sample.replace("§", "a1"), sample.partition("§")[0] or " "):
        Redactor()(unit * (5_000 // len(unit)))
for unit in ("| password | a |\n", "a,token\n", "\x1b[\x1b[0m", "token a1 ", "password: <redacted> ", "htpasswd -b a "):
    Redactor()(unit * (300_000 // len(unit)))

for unit in ("a", "9", "a-", "a.", "M-", "eyJ", "sk-", "t1.", "SG.", "1234567:"):
    for source in (formats.TOKEN, formats.UNKNOWN_KEY):
        re.sub(source, "", unit * (300_000 // len(unit)), flags=re.ASCII)
print("done")
