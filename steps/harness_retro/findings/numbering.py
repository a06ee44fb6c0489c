"""`RT-n` numbers. They run through the whole harness, and a number never moves or is given twice."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from harness_retro.core.files import Json
from harness_retro.findings.propose import Finding
from harness_retro.retros import outline
from harness_retro.retros.document import read_any_draft
from harness_retro.retros.history import list_retros
from harness_retro.retros.kept import read_metrics


def known_ids(kept_metrics: Json, draft: Path) -> dict[str, str]:
    """Key -> id. The draft's headings win, since the owner may renumber; the metrics remember deleted findings."""
    written = outline.ids_by_key(read_any_draft(draft)) if draft.exists() else {}
    known = {entry["key"]: entry["id"] for entry in kept_metrics.get("findings") or []}
    return known | written


def highest_number(drafts: Iterable[Path], metrics: Iterable[Path]) -> int:
    documents = [read_metrics(retro.metrics) for retro in list_retros([], metrics) if retro.metrics]
    in_metrics = (int(entry["id"][3:]) for document in documents for entry in document.get("findings") or [])
    return max((*(outline.highest_number(read_any_draft(path)) for path in drafts), *in_metrics), default=0)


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
