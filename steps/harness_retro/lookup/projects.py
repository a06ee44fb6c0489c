"""`projects`: each project's sessions, last day and cost."""

from msgspec import Struct

from harness_retro.core.period import Period
from harness_retro.measures.prices import Prices
from harness_retro.transcripts.activity import Activity
from harness_retro.transcripts.events import SessionEvents
from harness_retro.transcripts.sessions import SessionFiles, by_project, group, oldest_first
from harness_retro.transcripts.store.intake import Intake

ALL_TIME = Period("1900-01-01", None, "UTC")


class Listed(Struct, frozen=True):
    project: str
    sessions: int
    last_record: str
    dollars: float
    # The models whose tokens the dollars leave out.
    unpriced: list[str]


def list_projects(intake: Intake, prices: Prices) -> list[Listed]:
    """The latest first."""
    sessions = oldest_first(group(head for head in intake.heads if intake.end_of(head)))
    activity, events = Activity(ALL_TIME, intake), {session.id: SessionEvents() for session in sessions}
    for session in sessions:
        for head in session.heads:
            if (notes := intake.brief_of(head)) and notes.tally:
                activity.add(events[session.id], head, notes.tally)
    activity.finish()

    def listed(project: str, own: list[SessionFiles]) -> Listed:
        dollars = prices.dollars_by_model(turns for session in own for turns in events[session.id].turns)
        return Listed(
            project,
            sessions=sum(bool(session.main) for session in own),
            last_record=max(intake.end_of(head) for session in own for head in session.heads),
            dollars=sum(filter(None, dollars.values())),
            unpriced=[model for model, amount in dollars.items() if amount is None],
        )

    found = [listed(project, own) for project, own in by_project(sessions).items() if project]
    return sorted(found, key=lambda it: (it.last_record, it.project), reverse=True)
