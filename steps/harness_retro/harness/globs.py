"""The globs of a rule's `paths` and of `claudeMdExcludes`."""

import re
from collections.abc import Iterable

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
# The client's own limit.
_MOST_EXPANSIONS = 1000


def split_globs(written: Iterable[str]) -> list[str]:
    """One text may hold several, with commas between them. A comma in braces belongs to its glob."""
    globs = (glob.strip(" \"'") for text in written for glob in re.findall(r"(?:\{[^{}]*\}|[^,])+", text))
    return [glob for glob in globs if glob]


def matches_any(globs: Iterable[str], paths: Iterable[str]) -> bool:
    """A glob that cannot be read matches nothing, as in the client."""
    specs = []
    for glob in expanded(globs):
        # Imported only now, because it is slow to load and most harnesses have no glob.
        from pathspec import GitIgnoreSpec

        try:
            specs.append(GitIgnoreSpec.from_lines([glob.removeprefix("./")]))
        except (ValueError, re.error):
            continue
    return any(spec.match_file(path) for path in paths for spec in specs)


def expanded(globs: Iterable[str]) -> list[str]:
    done, pending = list[str](), list(globs)
    while pending:
        glob = pending.pop()
        if (braces := _BRACES.search(glob)) and len(done) + len(pending) < _MOST_EXPANSIONS:
            pending += [glob[: braces.start()] + choice + glob[braces.end() :] for choice in braces[1].split(",")]
        else:
            done.append(glob)
    return done
