"""Publishes a retro. Each action first checks whether it is done already, so a second run completes the first."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from harness_retro.core.console import say
from harness_retro.core.errors import BadInputError
from harness_retro.core.text import counted
from harness_retro.publishing import checks
from harness_retro.publishing.api import Forge
from harness_retro.publishing.branch import Origin, commit, enter
from harness_retro.publishing.checkout import Checkout
from harness_retro.publishing.forge import GITHUB, Remote, Ticket
from harness_retro.publishing.gitea import Gitea
from harness_retro.publishing.github import GitHub
from harness_retro.publishing.record import Record
from harness_retro.publishing.texts import Texts
from harness_retro.publishing.tickets import Tickets
from harness_retro.redaction.redactor import Redactor
from harness_retro.repos import git
from harness_retro.retros.document import read_any_draft
from harness_retro.retros.ledger import ledger_of_draft

_FILES_NAMED = 5


class Publication(Struct, frozen=True):
    top: Path
    # The retro's files, as `Checkout` takes them.
    patterns: tuple[str, ...]
    remote: Remote
    texts: Texts
    record_file: Path
    named_issue: int | None
    # Patterns of branches that a retro is never committed to.
    long_lived: list[str]
    # The `input` values of hook labels. The owner made them up, so they may look like secrets.
    invented_inputs: list[Any]
    redact: Redactor

    def rehearse(self, issue_only: bool) -> None:
        """A dry run. It goes by the last fetch, and asks the forge nothing."""
        opening = f"open “{self.texts.title}”, unless it is open or the repository has no issues of its own"
        issue = f"use #{self.named_issue}" if self.named_issue else opening
        if issue_only:
            _tell("Issue", f"would {issue}")
        else:
            checkout = self._checkout(git.default_branch(self.top) or "main")
            if self._is_published(checkout):
                return
            branch = checkout.choose_branch(self.texts.name, self.long_lived)
            self._check(checkout, branch)
            tip = checkout.commit_of(git.LOCAL + branch) or checkout.start
            changed = checkout.changed_since(tip)
            _tell("Issue", f"would {issue}")
            _tell("Commit", _listed(f"would commit {counted(len(changed), 'file')} to {branch}", changed))
            _tell("Push", f"would push {branch}")
            _tell("Pull request", f"would open one into {checkout.default}, unless it is open")
            _tell_left_out(checkout, tip)
            self._tell_collisions()
        say("\nThis was a dry run: nothing was changed or sent.")

    def open_issue(self) -> None:
        forge = self._forge()
        tickets, default = Tickets(forge, self.texts, self._record), git.default_branch(self.top) or "main"
        tickets.refuse_namesake(self._checkout(default).branch)
        pull = tickets.pull(None, default)
        self._issue(forge, tickets, pull)
        if pull:
            _tell("Pull request", f"#{pull.number}, already open from {pull.head}: {pull.url}")
        _tell_other_retros(tickets.of_other_retros(pull))

    def publish(self) -> None:
        # Before any request, so that a refusal needs no token and no network.
        if (known := git.default_branch(self.top)) and git.ask(self.top, "merge-base", "HEAD", git.REMOTE + known):
            self._check_files(self._checkout(known), None)
        forge = self._forge()
        origin, tickets = Origin(self.top, forge.git_variables), Tickets(forge, self.texts, self._record)
        checkout = self._checkout(origin.fetch())
        if self._is_published(checkout):
            return
        tickets.refuse_namesake(checkout.branch)
        branch = checkout.choose_branch(self.texts.name, self.long_lived)
        pull = tickets.pull(branch, checkout.default)
        branch = pull.head if pull else branch
        self._check(checkout, branch)

        issue = self._issue(forge, tickets, pull)
        self._commit_and_push(checkout, origin, branch, issue)
        if pull:
            if issue:
                tickets.link(pull, issue)
            _tell("Pull request", f"#{pull.number}, already open: {pull.url}")
        else:
            body = self.texts.pull(issue, read_any_draft(self.top / self.patterns[0]), self.patterns[0])
            opened = forge.create_pull(branch, checkout.default, self.texts.title, body)
            _tell("Pull request", f"#{opened.number}, opened: {opened.url}")
        _tell_left_out(checkout, git.LOCAL + branch)
        _tell_overtaken(checkout, branch)
        self._tell_collisions()
        _tell_other_retros(tickets.of_other_retros(pull))

    @property
    def _record(self) -> Record:
        return Record(self.record_file, str(self.remote), self.texts.project)

    def _checkout(self, default: str) -> Checkout:
        return Checkout(self.top, default, self.patterns)

    def _forge(self) -> Forge:
        forge = GitHub(self.remote, self.top) if self.remote.forge == GITHUB else Gitea(self.remote)
        forge.check_access()
        return forge

    def _is_published(self, checkout: Checkout) -> bool:
        if checkout.changed_since(checkout.base) and checkout.changed_since(checkout.main):
            return False
        say(f"Nothing to publish: origin/{checkout.default} already has this retro as it is here.")
        return True

    def _issue(self, forge: Forge, tickets: Tickets, pull: Ticket | None) -> Ticket | None:
        if forge.why_no_issues and self.named_issue:
            raise BadInputError(f"{forge.why_no_issues}, so #{self.named_issue} cannot be linked; leave out --issue.")
        if forge.why_no_issues:
            _tell("Issue", f"none, as {forge.why_no_issues}")
            return None
        issue, is_new = tickets.issue(self.named_issue, pull)
        state = "opened" if is_new else "already open" if issue.is_open else "closed"
        _tell("Issue", f"#{issue.number}, {state}: {issue.url}")
        return issue

    def _commit_and_push(self, checkout: Checkout, origin: Origin, branch: str, issue: Ticket | None) -> None:
        was_on = checkout.branch or "its commit"
        if enter(checkout, branch):
            _tell("Checkout", f"moved from {was_on} to {branch}")
        changed = commit(checkout, branch, self.texts.commit(issue))
        _tell("Commit", _listed(f"{counted(len(changed), 'file')} to {branch}", changed) if changed else "nothing new")
        tip = checkout.commit_of(git.LOCAL + branch)
        if checkout.branch != branch:
            self._record.keep(issue.number if issue else None, copied=tip)
            _tell("Checkout", f"left on {was_on}, with its own copy of those files")
        is_pushed = tip == checkout.commit_of(git.REMOTE + branch)
        if not is_pushed:
            origin.push(branch)
        _tell("Push", "nothing new" if is_pushed else f"{branch} to origin")

    def _tell_collisions(self) -> None:
        ledger = ledger_of_draft(self.top / self.patterns[0], self.top)
        if collisions := list(map(str, ledger.collisions())):
            remedy = "change these numbers in the draft and in any label's `known`, run the retro and publish again"
            _tell("Collision", _listed(remedy, collisions))

    def _check_files(self, checkout: Checkout, branch: str | None) -> None:
        checks.refuse_ignored(checkout)
        checks.refuse_secrets(checkout, branch, self.invented_inputs, self.redact)

    def _check(self, checkout: Checkout, branch: str) -> None:
        self._check_files(checkout, branch)
        checks.refuse_merged_namesake(checkout, self.texts)
        checks.require_usable(checkout, branch, self._record.copied)


def _tell_left_out(checkout: Checkout, commit: str) -> None:
    """The hook replay in the draft ran with these changes, and the pull request's tests will run without them."""
    if files := checkout.left_out(commit):
        heading = f"{counted(len(files), 'changed file')}; commit to the branch what the retro's hook tests need"
        _tell("Left out", _listed(heading, files[:_FILES_NAMED] + ["…"] * (len(files) > _FILES_NAMED)))


def _tell_overtaken(checkout: Checkout, branch: str) -> None:
    if files := checkout.overtaken(git.LOCAL + branch):
        remedy = "merge it into the branch, take its side in fixtures/, run the retro and publish again"
        _tell("Conflict", _listed(f"origin/{checkout.default} changed these too: {remedy}", files))


def _tell_other_retros(pulls: list[Ticket]) -> None:
    for pull in pulls:
        _tell("Also open", f"#{pull.number}, another retro, whose hook cases may conflict with these: {pull.url}")


def _listed(heading: str, files: list[str]) -> str:
    return f"\n{'':16}".join([heading, *files])


def _tell(what: str, text: str) -> None:
    say(f"{what:<14}{text}")
