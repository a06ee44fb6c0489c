"""Paths that a document names and the repository lacks."""

import posixpath
import re
from collections.abc import Iterator
from itertools import accumulate

from msgspec import Struct

from harness_retro.harness.checkout import Checkout
from harness_retro.harness.contents import DeadReference
from harness_retro.harness.files import Files
from harness_retro.harness.references.passages import Passage

_PATH = re.compile(r"((?:\.\.?/)*\.?\w[\w.@+-]*+(?>/[\w.@+-]++)*+/?)(?::\d+(?:-\d+)?|::?[A-Za-z_][\w:]*|#[\w-]*)?")
_ENDING = re.compile(r"[^/]\.[a-z][a-z0-9]{0,5}$")
_LINK = re.compile(r"\]\(([^)\s]+)\)")
_PLACEHOLDER = re.compile(
    r"(?<![a-z])(?:foo|bar|baz|xx+|xyz|my|your|some|new|name|example|sample|path/to|file\d?|n{3,}|y{4})(?![a-z])|\.\.\.",
    re.IGNORECASE,
)
# The file may be one that the agent is to make, or that is there only at times.
_MAKES = re.compile(
    r"\b(?:creat|writ|sav|generat|output|produc|scaffold|append|emit|созда|запи[сш]|сохран|генер)\w*"
    r"|\b(?:add|new|copy|put|store|if|when|unless|or|если|или)\b",
    re.IGNORECASE,
)
_WRITES = re.compile(r">|\b(?:mkdir|touch|cp|mv|rm|tee|ln|test|clone|checkout|switch|branch|push)\b|\[ | -o |--out")
_BRANCH = re.compile(r"[├└]─|[|`]-- ")


class _Named(Struct, frozen=True):
    passage: Passage
    written: str
    # What it may mean, from the repository's root: as it stands, and from the document's folder upwards.
    meanings: list[str]


def dead_paths(files: Files, checkout: Checkout, passages: list[Passage]) -> Iterator[DeadReference]:
    named = (_Named(it, path, _meanings(checkout, it, path)) for it in passages for path in _paths_in(it))
    absent = [it for it in named if it.meanings and not _exists(files, checkout, it)]
    dead = [(it, reference) for it in absent if (reference := _judged(checkout, it))]
    ignored = checkout.ignored(meaning for it, _ in dead for meaning in it.meanings)
    return (reference for it, reference in dead if ignored.isdisjoint(it.meanings))


def _judged(checkout: Checkout, named: _Named) -> DeadReference | None:
    removed = checkout.removals.of_paths
    path = next((meaning for meaning in named.meanings if meaning in removed), named.meanings[0])
    if path not in removed and _is_drawn(named.passage):
        # A drawing of the folders gives only the end of each path.
        path = next((it for it in removed if it.endswith(f"/{named.written.rstrip('/')}")), path)
    gone = removed.get(path)
    if named.passage.expects(gone) and (_is_meant_as_existing(named) if gone else _is_surely_wrong(checkout, named)):
        return DeadReference(named.passage.place, "path", named.written, "", gone, checkout.successor_of(path))
    return None


def _is_drawn(passage: Passage) -> bool:
    return passage.is_main_instruction and _BRANCH.search(passage.line.text) is not None


def _paths_in(passage: Passage) -> Iterator[str]:
    words = [word.strip("\"'") for code in passage.code if not _WRITES.search(code) for word in code.split()]
    if passage.line.language is None:
        words += _LINK.findall(passage.prose)
        bare = (word.strip("()*,:;").rstrip(".") for word in passage.prose.split())
        words += [word.lstrip("@") for word in bare if ("/" in word or word[:1] == "@") and _ENDING.search(word)]
    for word in dict.fromkeys(words):
        if (found := _PATH.fullmatch(word)) and ("/" in found[1] or _ENDING.search(found[1])):
            yield found[1]


def _meanings(checkout: Checkout, passage: Passage, written: str) -> list[str]:
    folders = reversed(list(accumulate(checkout.inside(passage.path).split("/")[:-1], posixpath.join)))
    joined = (posixpath.normpath(f"{folder}/{written}") for folder in (".", *folders))
    return [path for path in dict.fromkeys(joined) if not path.startswith("..") and path != "."]


def _exists(files: Files, checkout: Checkout, named: _Named) -> bool:
    """From any folder, since a document often speaks from the folder of its subject."""
    tail = re.sub(r"^(?:\.\./)+", "", posixpath.normpath(named.written))
    if any(it.ending_in(tail) or it.has(tail) for it in files.checkouts):
        return True
    if any(map(checkout.has, named.meanings)):
        return True
    # An import names a module without its ending, and TypeScript names `x.ts` as `x.js`.
    stem = tail.removesuffix(".js")
    return not _ENDING.search(stem) and any(checkout.ending_in(stem + end) for end in (".ts", ".tsx", ".js", ".py"))


def _is_meant_as_existing(named: _Named) -> bool:
    """A skill may well tell the agent to write a file that was once committed, or to look for a common name."""
    if _is_drawn(named.passage):
        return True
    if named.passage.document.kind == "instructions":
        return "/" in named.written.rstrip("/") or not _MAKES.search(named.passage.prose)
    return "/" in named.written.rstrip("/") and not _MAKES.search(named.passage.prose)


def _is_surely_wrong(checkout: Checkout, named: _Named) -> bool:
    """With no removal to go by, the main instructions must name a file in a folder that holds others of its kind."""
    passage, path = named.passage, named.meanings[0]
    if not (passage.is_main_instruction and "/" in path and _ENDING.search(path)):
        return False
    if _PLACEHOLDER.search(named.written) or _MAKES.search(f"{passage.prose} {passage.line.heading}"):
        return False
    beside = checkout.files_in(posixpath.dirname(path))
    has_kin = any(file.endswith(posixpath.splitext(path)[1]) for file in beside)
    return has_kin or bool(checkout.ending_in(posixpath.dirname(path)) and checkout.successor_of(path))
