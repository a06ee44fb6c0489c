"""The findings that labels give, and their numbers."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from harness_retro.core.files import Json
from harness_retro.transcripts.events import NONE, HookRefusal


@dataclass
class Finding:
    # `false-blocks` or `corrections`.
    rule: str
    # The hook, or the kind of correction.
    subject: str
    count: int
    # All the blocks of that hook, or all the confirmed corrections.
    out_of: int
    sessions: int
    watch: str
    examples: list[Json]
    id: str = ""

    @property
    def key(self) -> str:
        return f"{self.rule}/{self.subject}"


def false_block_findings(blocks: Iterable[HookRefusal], labels: Mapping[str, Json], rule: Json) -> list[Finding]:
    """One for each hook that blocked calls labelled `allow`."""
    by_hook: dict[str, list[HookRefusal]] = {}
    for block in blocks:
        by_hook.setdefault(block.hook or NONE, []).append(block)
    findings = []
    for hook, its_blocks in by_hook.items():
        false = sorted((block for block in its_blocks if is_false(block, labels)), key=lambda block: block.at)
        if false and len(false) >= rule["false_blocks"]:
            examples = [_block_example(block, labels[block.tool_use_id]) for block in false[: rule["examples"]]]
            sessions = len({block.session for block in false})
            watch = "metrics.false_blocks.share"
            findings.append(Finding("false-blocks", hook, len(false), len(its_blocks), sessions, watch, examples))
    return findings


def is_false(block: HookRefusal, labels: Mapping[str, Json]) -> bool:
    return labels.get(block.tool_use_id, {}).get("expected") == "allow"


def _block_example(block: HookRefusal, label: Json) -> Json:
    subject = block.input.get("command") or block.input.get("file_path")
    call = f"{block.tool}: {subject}" if isinstance(subject, str) else block.tool or ""
    return {"id": label["id"], "at": block.at, "session": block.session, "call": call, "why": label["why"]}


def correction_findings(by_kind: Mapping[str, list[Json]], rule: Json) -> list[Finding]:
    """One for each kind of correction that the owner had to make more than once."""
    confirmed = sum(map(len, by_kind.values()))
    return [
        Finding(
            rule="corrections",
            subject=kind,
            count=len(corrections),
            out_of=confirmed,
            sessions=len({correction["session"] for correction in corrections}),
            watch=f"metrics.corrections.by_kind.{kind}",
            examples=corrections[: rule["examples"]],
        )
        for kind, corrections in by_kind.items()
        if len(corrections) >= rule["repeated_corrections"]
    ]


def number(findings: list[Finding], known: Mapping[str, str], highest: Callable[[], int]) -> dict[str, str]:
    """Gives each finding its id, the largest first, and sorts them. Returns key -> id, lapsed ones included."""
    ids = dict(known)
    new = sorted((finding for finding in findings if finding.key not in ids), key=lambda f: (-f.count, f.key))
    if new:
        start = max(highest(), *(int(known_id[3:]) for known_id in ids.values()), 0) + 1
        ids.update((finding.key, f"RT-{n}") for n, finding in enumerate(new, start))
    for finding in findings:
        finding.id = ids[finding.key]
    findings.sort(key=lambda finding: int(finding.id[3:]))
    return ids
