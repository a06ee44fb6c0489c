"""The false-block metric: what the labels say of the period's blocks, and what today's hooks do with them."""

from collections.abc import Iterable, Mapping

from harness_retro.core.files import Json
from harness_retro.hooks.replay.results import Result
from harness_retro.measures.share import share
from harness_retro.transcripts.events import NONE, HookRefusal

STATES = ("fixed", "still_false", "unacknowledged")


def is_false(block: HookRefusal, labels: Mapping[str, Json]) -> bool:
    return labels.get(block.tool_use_id, {}).get("expected") == "allow"


def state_of(result: Result) -> str:
    """Of a case that was a false block."""
    return "fixed" if result.is_as_expected else "still_false" if result.known else "unacknowledged"


def by_hook(blocks: Iterable[HookRefusal]) -> dict[str, list[HookRefusal]]:
    groups: dict[str, list[HookRefusal]] = {}
    for block in blocks:
        groups.setdefault(block.hook or NONE, []).append(block)
    return groups


def false_blocks(blocks: list[HookRefusal], labels: Mapping[str, Json], results: list[Result] | None) -> Json:
    """`results` is None where the harness has no hook settings."""
    states = {result.id: state_of(result) for result in results or ()}

    def figures(group: list[HookRefusal]) -> Json:
        false = [states.get(labels[block.tool_use_id]["id"]) for block in group if is_false(block, labels)]
        today = {state: None if results is None else false.count(state) for state in STATES}
        return {"blocks": len(group), "false": len(false), "share": share(len(false), len(group)), **today}

    hooks = {hook: figures(group) for hook, group in by_hook(blocks).items()}
    worst_first = sorted(hooks, key=lambda hook: (-hooks[hook]["false"], -hooks[hook]["blocks"], hook))
    return figures(blocks) | {"by_hook": {hook: hooks[hook] for hook in worst_first}}
