"""Which unlabelled candidates are worth showing in the draft."""

from harness_retro.core.files import Json

# Stopping the agent counts for as much as this many marker words.
_WEIGHT_OF_A_STOP = 3


def owner_words(candidate: Json) -> str:
    own_words = candidate["text"] if candidate["kind"] != "interruption" else ""
    return own_words or candidate["next_prompt"] or ""


def likeliest(candidates: list[Json], limit: int) -> list[Json]:
    """Up to `limit` candidates, oldest first. Words that followed an interruption are not shown twice."""
    distinct: dict[str, Json] = {}
    for candidate in sorted(candidates, key=_weight, reverse=True):
        distinct.setdefault(owner_words(candidate) or candidate["id"], candidate)
    return sorted(list(distinct.values())[:limit], key=lambda candidate: candidate["at"])


def _weight(candidate: Json) -> tuple[bool, int]:
    """A text that had to be cut is mostly a task or a paste."""
    words = owner_words(candidate)
    is_short = bool(words) and not words.endswith("…")
    return is_short, len(candidate["signals"]) if candidate["kind"] == "prompt" else _WEIGHT_OF_A_STOP
