"""CI keeps finding what takes seconds to find before a push: formatting, lint, or a generated file that is out of date.

Tests that fail in CI are doing their job, and are left out.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from harness_retro.findings.finding import Case, Code, Proposal, Values
from harness_retro.findings.grouping import subject_of
from harness_retro.findings.rule import Observed, Rule
from harness_retro.transcripts.highlights import RedCheck

_QUICK = re.compile(r"lint|format|fmt|style|prettier|type.?check|spell|fresh|generated|up.to.date|drift", re.IGNORECASE)


def find(observed: Observed) -> Iterator[Proposal]:
    by_job = defaultdict[str, dict[str, RedCheck]](dict)
    for it in observed.highlights.checks:
        # The agent looks at one failure several times, so a session is one case.
        if _QUICK.search(f"{it.job} {it.step}") and (it.step or it.session not in by_job[it.job]):
            by_job[it.job][it.session] = it
    for job, by_session in by_job.items():
        checks = list(by_session.values())[::-1]
        cases = [Case(it.session, it.at, values={"check": Code(it.step or job)}, id=it.id) for it in checks]
        values: Values = {"job": Code(job), "file": Code(observed.guidance.main_file)}
        line = observed.guidance.line_about(["lint"], ["commit", "push", "run"])
        yield Proposal(cases, subject_of(job), values, lines=[line] if line else [])


RULE = Rule(
    find=find,
    each_case_costs="sessions",
    per="session",
    phrases={
        "title": "CI keeps failing on {job}, which could have been checked before the push",
        "counts": "The agent had to look into that job in {sessions:session}.",
        "example": "{when}, {check}",
        "change": (
            "Put the commands of that job into a pre-commit hook, or name them in {file} as due before every commit."
        ),
        "action": "Run the checks of {job} before a commit",
    },
)
