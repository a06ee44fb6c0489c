"""Adds the sessions' counts up over the period."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from harness_retro.checks.counts import CheckCount
from harness_retro.measures import catalogue
from harness_retro.measures.candidates import Scores
from harness_retro.measures.code_reads import CodeSettings
from harness_retro.measures.details import Day, Details, Gaps, Sighting
from harness_retro.measures.hook_runs import HookRuns
from harness_retro.measures.metric import Measured, Metric, breakdown_of, total_of
from harness_retro.measures.prices import Prices
from harness_retro.measures.session import SessionCounts
from harness_retro.measures.spending import Spending
from harness_retro.repos.layout import Layout
from harness_retro.transcripts.sources import Lookalike, Memory, Sources
from harness_retro.watchdog.evidence import Evidence


class Totals:
    def __init__(
        self,
        sessions: Sequence[SessionCounts],
        sources: Sources,
        memory: Memory,
        watchdog: Evidence | None,
        prices: Prices,
        checks: Sequence[CheckCount],
    ) -> None:
        self.checks = checks
        self.sources, self.memory, self.watchdog, self._sessions = sources, memory, watchdog, sessions
        self.start_contexts = {it.id: it.start_context for it in sessions if it.at and it.start_context}
        self._series = defaultdict[str, dict[str, int]](dict)
        self._parts = defaultdict[str, defaultdict[str, dict[str, int]]](lambda: defaultdict(dict))
        for session in sessions:
            for path, count in session.counts.items():
                self._series[path][session.id] = count
            for path, breakdown in session.breakdowns.items():
                for name, count in breakdown.items():
                    self._parts[path][name][session.id] = count
        self.spending, self.hooks = Spending(sessions, prices), HookRuns(sessions)

    def of(self, metric: Metric[object]) -> Measured[int]:
        """For a metric that is counted per session."""
        return total_of(self._series.get(metric.path, {}))

    def parts_of(self, metric: Metric[object]) -> Measured[Mapping[str, int]]:
        return breakdown_of(self._parts.get(metric.path, {}))

    @property
    def scores(self) -> Scores:
        return {candidate: score for session in self._sessions for candidate, score in session.scores.items()}

    def details(self, layout: Layout) -> Details:
        stalls = self.watchdog.stalls if self.watchdog else []
        return Details(
            starts={session.id: session.at for session in self._sessions if session.at},
            series=dict(self._series),
            start_contexts=self.start_contexts,
            usage=self.spending.usage,
            days=self._days(),
            unmarked=Counter(hook for session in self._sessions for hook in session.unmarked),
            rereads=[it for session in self._sessions for it in session.rereads],
            stalls=[Sighting(stall.session, stall.at, stall.detail) for stall in stalls],
            has_codegraph=layout.has_codegraph,
        )

    def gaps(self, layout: Layout, code: CodeSettings, lookalikes: list[Lookalike]) -> Gaps:
        powershell_calls = self.parts_of(catalogue.calls_by_tool).value.get("PowerShell", 0)
        return Gaps(
            rough_turns=sum(turns.rough for session in self._sessions for turns in session.turns),
            powershell_calls=0 if "PowerShell" in code.shell_tools else powershell_calls,
            sessions_without_start=sum(bool(it.at and not it.start_context) for it in self._sessions),
            project_is_absent=not layout.is_on_this_machine,
            code_folders=code.folders,
            memory_is_absent=not self.memory.found,
            sessions_without_log=sum(it.lacks_log for it in self._sessions),
            lookalikes=lookalikes,
        )

    def _days(self) -> dict[str, Day]:
        days = defaultdict[str, Day](Day)
        for session in self._sessions:
            for date, day in session.days.items():
                days[date].prompts += day.prompts
                days[date].candidates += day.candidates
        return dict(sorted(days.items()))
