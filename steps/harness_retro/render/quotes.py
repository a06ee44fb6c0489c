"""Quotes from transcripts: who said what, when, and after which call."""

import re
from collections.abc import Iterable

from harness_retro.core.period import local_day, local_time
from harness_retro.core.text import one_line, shell_word, shorten
from harness_retro.language.translation import Language
from harness_retro.measures.candidates import Candidate
from harness_retro.redaction.redactor import Redactor
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.transcripts.events import Action

_CALL_SHOWN = 90
_SESSION_SHOWN = 8
_RANDOM_UUID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-[45][0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}")
_LEADING_CD = re.compile(r"^cd \S+ && ")


class Quoter:
    def __init__(self, project: str, timezone: str, language: Language, names_ids: bool = True) -> None:
        """The report leaves the ids out of a sentence, and offers each as a command."""
        self._language, self._timezone, self._names_ids = language, timezone, names_ids
        folders = r"[\\/]".join(map(re.escape, re.split(r"[\\/]", project)))
        self._inside_project = re.compile(rf"^{folders}[\\/](?:\.claude[\\/]worktrees[\\/][^\\/]+[\\/])?", re.I)

    @classmethod
    def of(cls, facts: Facts, language: Language, names_ids: bool = True) -> "Quoter":
        return cls(facts.project, facts.period.timezone, language, names_ids)

    def when(self, session: str, at: str, record: str = "") -> str:
        """With the id of a record, the reader can give that to `show` and needs no session."""
        time = local_time(at, self._timezone)
        if not self._names_ids:
            return time
        if record:
            return self._language.phrase("candidate.when_id", time=time, id=markdown.code(record))
        return self._language.phrase("candidate.when", time=time, session=markdown.code(session[:_SESSION_SHOWN]))

    def day(self, moment: str) -> str:
        return local_day(moment, self._timezone)

    def call(self, call: Action, in_table: bool = False) -> str:
        return markdown.code(redacted_anew(shorten(self.plain_call(call), _CALL_SHOWN)), in_table)

    def plain_call(self, call: Action) -> str:
        """Without a leading `cd` or the project's path, which would push the telling part past a cut."""
        return str(Action(call.tool, self._inside_project.sub("", _LEADING_CD.sub("", one_line(call.subject)))))

    def quote(self, text: str) -> str:
        """What a hook, a command or the owner said, to end a list item."""
        return f"\n  > {markdown.text(redacted_anew(text))}" if text.strip() else ""

    def fate_of_call(self, candidate: Candidate) -> str:
        """To follow its last call, so that one which never ran does not read as if it had."""
        name = "was_denied" if candidate.stopped_by == "owner" else "was_stopped"
        return self._language.phrase(f"candidate.{name}") if candidate.stopped_by else ""

    def sequel(self, candidate: Candidate) -> str:
        """To lead up to its words, if those are of the next prompt."""
        if not candidate.has_words_of_next_prompt:
            return ""
        return self._language.phrase("candidate.then_wrote" if candidate.prompt_id else "candidate.later_wrote")

    def candidates(self, candidates: Iterable[Candidate]) -> str:
        return markdown.bullets(map(self.candidate, candidates))

    def candidate(self, candidate: Candidate, shows_id: bool = False) -> str:
        language, call, words = self._language, candidate.last_action, candidate.owner_words
        what = (
            language.phrase(f"candidate.{candidate.kind}", action=self.call(call) + self.fate_of_call(candidate))
            if call
            else language.phrase(f"candidate.{candidate.kind}_alone")
        )
        line = f"{self.when(candidate.session, candidate.at, candidate.id if shows_id else '')}, {what}"
        line += self.sequel(candidate)
        # The id is for whoever labels the candidate, and stays out of the rendered page.
        mark = f"<!-- id: {markdown.comment_word(candidate.id)} -->"
        return f"{line}: {mark}{self.quote(words)}" if words else f"{line}. {mark}"


def show_command(identity: str) -> str:
    """`show` takes the beginning of an id, and that of a random UUID is enough to tell it from the others."""
    return (
        f"harness-retro show {shell_word(identity[:_SESSION_SHOWN] if _RANDOM_UUID.fullmatch(identity) else identity)}"
    )


def redacted_anew(text: str) -> str:
    """Joined lines or a cut can make text look like a secret, and `publish` would then refuse our own draft."""
    return Redactor()(one_line(text))
