"""Adds the sessions' counts up to the metrics and the details."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable

from harness_retro.core.files import Json
from harness_retro.measures.candidates import Scores
from harness_retro.measures.details import Details, Sighting
from harness_retro.measures.session_counts import TOKENS, SessionCounts
from harness_retro.measures.share import share
from harness_retro.measures.variation import variation
from harness_retro.transcripts.sources import Memory

_UNITS = {
    "session": "_sessions",
    "prompt": "prompts",
    "call": "tool_calls.total",
    "block": "hook_blocks.total",
    "launch": "subagents.total",
}
_WATCHDOG = ("stalls", "redelegations", "escalations", "seconds_lost_to_limits")
# A share has the series of its numerator.
_ALIASES = {"codegraph.explore_share": "codegraph.explore", "false_blocks.blocks": "hook_blocks.total"}


class Totals:
    def __init__(self, sessions: Iterable[SessionCounts], watchdog: Json | None) -> None:
        """`watchdog` is what it saw of the period, if it ran."""
        self.scores = Scores()
        # By path, then by session.
        self._series: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self._sightings: defaultdict[str, list[Sighting]] = defaultdict(list)
        for session in sessions:
            self.scores.update(session.scores)
            for path, count in session.counts.items():
                self._series[path][session.id] = count
            for name, sighting in session.sightings:
                self._sightings[name].append(sighting)
        self._start_contexts = [start.count for start in self._sightings["start_contexts"]]
        self._stalls = [Sighting(it["session"], it["at"], it["detail"]) for it in (watchdog or {}).get("stalls", ())]
        self._series["watchdog.stalls"] = Counter(stall.session for stall in self._stalls)
        self._watchdog = watchdog | {"stalls": len(self._stalls)} if watchdog else {}

    def _total(self, path: str) -> int:
        return sum(self._series.get(path, {}).values())

    def _parts(self, path: str) -> dict[str, int]:
        """The largest first."""
        counts = {it[len(path) + 1 :]: self._total(it) for it in self._series if it.startswith(f"{path}.")}
        return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))

    def metrics(self, memory: Memory) -> Json:
        total, parts = self._total, self._parts
        codegraph = {name: total(f"codegraph.{name}") for name in ("init", "explore", "code_reads")}

        def group(name: str, breakdown: str) -> Json:
            return {"total": total(f"{name}.total"), breakdown: parts(f"{name}.{breakdown}")}

        return {
            **{name: total(name) for name in ("prompts", "interruptions", "reread_prompts", "turns", "compactions")},
            "tool_calls": group("tool_calls", "by_tool"),
            "subagents": group("subagents", "by_model"),
            "roles": parts("roles"),
            "skills": parts("skills"),
            "tokens": dict.fromkeys(TOKENS, 0) | parts("tokens"),
            "start_context": _spread(self._start_contexts),
            "hook_blocks": group("hook_blocks", "by_hook") | {"unmarked": total("hook_blocks.unmarked")},
            "classifier_denials": group("classifier_denials", "by_reason"),
            "owner_denials": total("owner_denials"),
            "codegraph": {
                **codegraph,
                "explore_share": share(codegraph["explore"], codegraph["explore"] + codegraph["code_reads"]),
            },
            "memory": {
                "index_bytes": memory.index_bytes,
                "files": memory.files,
                "bytes": memory.bytes,
                "index_lines": memory.index_lines,
            },
            "corrections": {"candidates": total("corrections.candidates"), "confirmed": None, "by_kind": None},
            "false_blocks": {
                "blocks": total("hook_blocks.total"),
                **dict.fromkeys(("false", "share", "fixed", "still_false", "unacknowledged", "by_hook")),
            },
            "leftovers": {"total": None, "by_kind": None},
            "watchdog": {name: self._watchdog.get(name) for name in _WATCHDOG},
            "repeats": {"by_key": None},
        }

    def variation(self) -> Json:
        counts = {f"metrics.{path}": series for path, series in self._series.items()}
        counts |= {f"metrics.{path}": self._series.get(same, {}) for path, same in _ALIASES.items()}
        return variation(counts, self._exposure(), self._start_contexts)

    def _exposure(self) -> dict[str, dict[str, int]]:
        reads = Counter(self._series.get("codegraph.code_reads")) + Counter(self._series.get("codegraph.explore"))
        return {unit: self._series.get(path, {}) for unit, path in _UNITS.items()} | {"read": dict(reads)}

    def details(self, has_codegraph: bool) -> Details:
        tokens, candidates = {kind: self._parts(f"_{kind}") for kind in TOKENS}, self._parts("_candidates")
        return Details(
            exposure=self._exposure(),
            tokens={model: {kind: tokens[kind][model] for kind in TOKENS} for model in tokens["output"]},
            days={day: (count, candidates.get(day, 0)) for day, count in sorted(self._parts("_prompts").items())},
            rereads=self._sightings["rereads"],
            unnamed_subagents=self._sightings["unnamed_subagents"],
            code_reads=self._sightings["code_reads"],
            start_contexts=self._sightings["start_contexts"],
            stalls=self._stalls,
            has_codegraph=has_codegraph,
        )

    def gaps(self, shell_tools: list[str]) -> Json:
        """What these events could not tell, for "What was not measured"."""
        return {
            "rough_turns": self._total("_rough_turns"),
            "powershell_calls": 0 if "PowerShell" in shell_tools else self._total("tool_calls.by_tool.PowerShell"),
            "sessions_without_start": self._total("_sessions") - len(self._start_contexts),
        }


def _spread(values: list[int]) -> Json:
    if not values:
        return {"median": None, "min": None, "max": None}
    median = statistics.median(values)
    return {"median": int(median) if median == int(median) else median, "min": min(values), "max": max(values)}
