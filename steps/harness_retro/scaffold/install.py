"""Installs the skill, the template and the settings. A file that the owner has edited is never touched.

Each file ends with a *stamp*: a comment with a digest of the rest, which no longer fits once the file is edited.
"""

import hashlib
import re
from pathlib import Path

from harness_retro.core.files import read_text, write_bytes

SKILL, SETTINGS = Path(__file__).with_name("SKILL.md"), Path(__file__).with_name("settings.yaml")
# The ways to write a comment.
HTML, JINJA, YAML = "<!-- {} -->", "{{# {} #}}", "# {}"
_NOTE = "harness-retro init keeps this file up to date until you edit it: "
_STAMP = re.compile(rf"(?:<!--|\{{#|#) {_NOTE}(\w+)(?: -->| #\}})?")


def settings_text(takes_every_refusal: bool) -> str:
    text = read_text(SETTINGS)
    return re.sub(r"(?m)^# block_marker: .*", 'block_marker: ""', text) if takes_every_refusal else text


def install(content: str, target: Path, comment: str) -> str:
    """Returns what was done, in a word or two."""
    text, existed = stamped(content, comment), target.exists()
    if existed and not is_unedited(target):
        return "kept as yours"
    if existed and read_text(target).rstrip() == text.rstrip():
        return "up to date"
    write_bytes(target, text.encode())
    return "updated" if existed else "created"


def stamped(text: str, comment: str) -> str:
    return f"{text}{comment.format(_NOTE + _digest(text))}\n"


def is_unedited(path: Path) -> bool:
    # A file in another encoding was saved by its owner, and is no reason to stop.
    text, _, last_line = path.read_text(encoding="utf-8-sig", errors="replace").rstrip().rpartition("\n")
    stamp = _STAMP.fullmatch(last_line)
    return stamp is not None and stamp[1] == _digest(text)


def _digest(text: str) -> str:
    return hashlib.sha256(text.rstrip().encode()).hexdigest()[:12]
