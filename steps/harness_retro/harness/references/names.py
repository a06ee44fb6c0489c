"""Skills, commands and agents that a document names, and that were removed from the repository.

One that git never knew may be the user's, a plugin's or the client's own, so it is never judged.
"""

import difflib
import re
from collections.abc import Iterator
from typing import Literal

from harness_retro.harness.checkout import Checkout
from harness_retro.harness.contents import DeadReference
from harness_retro.harness.library import Library
from harness_retro.harness.references.passages import Passage

_DEFINITION = re.compile(r"\.claude/(?:skills/([\w-]+)/SKILL|(commands|agents)/(?:[\w-]+/)*([\w-]+))\.md")
# A repository often drops its own once the client brings one of that name.
_CLIENTS_OWN = (
    *("review", "code-review", "security-review", "simplify", "init", "plan", "debug", "verify", "loop", "batch"),
    *("status", "help", "context", "explore", "general-purpose"),
)
_Kind = Literal["skill", "agent"]


def dead_names(library: Library, checkout: Checkout, passages: list[Passage]) -> Iterator[DeadReference]:
    loaded = [it for it in library.documents.values() if it.name and it.loading != "never"]
    known = {it.name.rpartition(":")[2] for it in loaded}.union(_CLIENTS_OWN)
    for (kind, name), gone in _removed(checkout).items():
        if name in known or _has_moved(checkout, name):
            continue
        alike = [it.name for it in loaded if (it.kind == "agent") == (kind == "agent")]
        instead, mention = "".join(difflib.get_close_matches(name, alike, n=1, cutoff=0.7)), _mention(kind, name)
        for passage in passages:
            if name in passage.line.text and mention.search(passage.line.text) and passage.expects(gone):
                yield DeadReference(passage.place, kind, name, gone=gone, instead=instead)


def _removed(checkout: Checkout) -> dict[tuple[_Kind, str], str]:
    found: dict[tuple[_Kind, str], str] = {}
    for path, moment in checkout.removals.of_paths.items():
        if named := _DEFINITION.fullmatch(path):
            found.setdefault(("agent" if named[2] == "agents" else "skill", named[1] or named[3]), moment)
    return found


def _has_moved(checkout: Checkout, name: str) -> bool:
    """Into a plugin that the repository keeps, for one."""
    places = (f"skills/{name}", f"commands/{name}.md", f"agents/{name}.md")
    return any(map(checkout.ending_in, places))


def _mention(kind: _Kind, name: str) -> re.Pattern[str]:
    """The name alone may be an ordinary word, so something beside it must say what it is."""
    # A name with a hyphen is no ordinary word, and needs no quotes.
    quote = r"[`*\"']+" if "-" not in name else r"[`*\"']*"
    whole = rf"(?<![\w/:.-]){quote}{name}{quote}(?![\w/:-]|\.\w)"
    if kind == "agent":
        forms = [
            rf"{whole} (?:sub-?)?agent\b",
            rf"(?:agent|subagent_type)[:= ]+{whole}",
            rf"@(?:agent-)?{name}(?![\w/.-])",
        ]
    else:
        forms = [rf"{whole} skill\b", rf"[Ss]kill[:( ]+{whole}", rf"(?:^|(?<![A-Z]) |[`(*])/{name}(?![\w/:-]|\.\w)"]
    return re.compile("|".join(forms))
