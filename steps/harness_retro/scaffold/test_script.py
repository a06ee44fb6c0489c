"""Adds `hooks test` to the harness's tests/run.sh. It works on bytes, so the owner's lines stay as they are."""

import re
from pathlib import Path

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import write_bytes

COMMAND = "harness-retro hooks test"
_LINES = f"""# Replays the labelled hook blocks of docs/retro/fixtures against today's hooks.
{COMMAND} --harness "$(dirname "$0")/.." || exit
""".encode()
_SHEBANG = b"#!/usr/bin/env bash\n"
_OTHER_LANGUAGE = re.compile(rb"\A(?:\xef\xbb\xbf)?#!(?!.*\b(?:ba|da|k|z|a)?sh\b)|\0")
# The opening comments and `set` lines. Ours go right after them, before a `cd` can mislead `$0` or an `exit` skip them.
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:#.*\n)*(?:(?:[ \t]*(?:#.*)?\r?\n)*set [-+][\w \t+-]*(?:#.*)?\r?\n)*")


def add_hooks_test(path: Path) -> str:
    """Returns what was done, in a word or two."""
    if not path.exists():
        write_bytes(path, _SHEBANG + b"set -euo pipefail\n\n" + _LINES)
        path.chmod(path.stat().st_mode | 0o111)
        return "created"
    script = path.read_bytes() or _SHEBANG
    if re.search(rb"(?i:harness.retro)\S*\s+hooks\s+test\b", script):
        return "up to date"
    if _OTHER_LANGUAGE.search(script):
        raise BadInputError(f"{path} is no shell script, so it was left as it is; make it run `{COMMAND}`.")
    newline = b"\r\n" if script.partition(b"\n")[0].endswith(b"\r") else b"\n"
    script += b"" if script.endswith(b"\n") else newline
    preamble = _PREAMBLE.match(script)
    assert preamble
    rest = script[preamble.end() :].lstrip(b"\r\n")
    write_bytes(path, newline.join(filter(None, (preamble[0], _LINES.replace(b"\n", newline), rest))))
    return "extended"
