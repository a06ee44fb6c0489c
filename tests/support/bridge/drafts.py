"""Small drafts, as an owner might leave them."""

from tests.support.bridge.parts import carry_out
from tests.support.world import NAME, write

LATER = "2026-11-15"
FINDING = """### RT-1 False blocks by guard.sh <!-- key: false-blocks/guard.sh -->
Watch: `metrics.false_blocks.share` down

<!-- retro:RT-1 -->
It was wrong in 2 of its 3 blocks.

- `Bash: git log` was stopped: <!-- id: 7 -->
  > only reads
<!-- /retro:RT-1 -->
"""
VERDICT = {"id": "RT-1", "verdict": "improved", "watch": "metrics.owner_denials", "direction": "down"}
VERDICT |= {"per": "prompt", "before": 0.123456, "now": 0.00004}


def retro(harness, backlog="- [ ] RT-1 Let it pass", name=NAME, findings=FINDING, **metrics):
    folder = harness / "docs" / "retro"
    write(folder / f"{name}.metrics.json", {"metrics": {}, **metrics})
    return write(folder / f"{name}.md", f"# Retro\n\n## Findings\n\n{findings}\n## Backlog\n\n{backlog}\n")


def pushed(world, *flags):
    """The commands that one push leads to."""
    world.cli("bridge", "push", *flags).ok()
    return carry_out()
