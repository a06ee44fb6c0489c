"""Finds the retro's issue and pull request again, and opens them only where there are none."""

from functools import cached_property

from harness_retro.core.errors import BadInputError
from harness_retro.publishing.api import Forge
from harness_retro.publishing.forge import Ticket
from harness_retro.publishing.record import Record
from harness_retro.publishing.texts import Texts, closed_issues, closing, marker_in


class Tickets:
    def __init__(self, forge: Forge, texts: Texts, record: Record) -> None:
        self._forge, self._texts, self._record = forge, texts, record

    def pull(self, branch: str | None, default: str) -> Ticket | None:
        """The open pull request from this branch, else the one from any branch that has this retro's marker."""
        pulls = [pull for pull in self._pulls if pull.head != default]
        found = [pull for pull in pulls if pull.head == branch] + [it for it in pulls if self._texts.marker in it.body]
        return next(iter(found), None)

    def of_other_retros(self, own: Ticket | None) -> list[Ticket]:
        return [pull for pull in self._pulls if pull != own and marker_in(pull.body)]

    def refuse_namesake(self, checked_out: str) -> None:
        """Two projects get one name on one day when neither checkout holds the other's retro."""
        for pull in self._pulls:
            if pull.head != checked_out and self._texts.is_namesake(marker_in(pull.body)):
                raise BadInputError(
                    f"another project's retro is named {self._texts.name} too ({pull.url}); {self._texts.renaming}."
                )

    def issue(self, named: int | None, pull: Ticket | None) -> tuple[Ticket, bool]:
        """The retro's issue, and whether it was opened just now."""
        found = self._named_issue(named) if named else self._earlier_issue(pull)
        issue = found or self._forge.create_issue(self._texts.title, self._texts.issue())
        self._record.keep(issue=issue.number)
        return issue, found is None

    def link(self, pull: Ticket, issue: Ticket) -> None:
        """Puts `Closes #N` above the text of a pull request that lacks it, such as one opened by hand."""
        if issue.number not in closed_issues(pull.body):
            self._forge.rewrite_pull(pull.number, f"{closing(issue.number)}\n\n{pull.body}".rstrip())

    @cached_property
    def _pulls(self) -> list[Ticket]:
        return sorted(self._forge.open_pulls(), key=lambda pull: pull.number)

    def _named_issue(self, number: int) -> Ticket:
        if issue := self._forge.issue(number):
            return issue
        raise BadInputError(
            f"{self._record.repository} has no issue #{number}; name another in --issue, or leave it out."
        )

    def _earlier_issue(self, pull: Ticket | None) -> Ticket | None:
        linked = map(self._forge.issue, closed_issues(pull.body) if pull else ())
        if issue := next(filter(None, linked), None):
            return issue
        if (number := self._record.issue) and (issue := self._forge.issue(number)) and issue.is_open:
            return issue
        marked = (issue for issue in self._forge.open_issues() if self._texts.marker in issue.body)
        return min(marked, key=lambda issue: issue.number, default=None)
