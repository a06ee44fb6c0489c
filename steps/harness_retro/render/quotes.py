"""Quotes from transcripts: who said what, when, and after which action."""

import re
from collections.abc import Iterable

from harness_retro.core.files import Json
from harness_retro.core.period import local_time
from harness_retro.core.text import one_line, shorten
from harness_retro.findings.strongest import owner_words
from harness_retro.language.translation import Language
from harness_retro.redaction.redactor import Redactor
from harness_retro.render import markdown

_ACTION_SHOWN = 90
_SESSION_SHOWN = 8
_LEADING_CD = re.compile(r"^(\w+: )cd \S+ && ")


class Quoter:
    def __init__(self, metrics_file: Json, language: Language) -> None:
        self._language = language
        self._timezone = metrics_file["period"]["timezone"]
        folders = r"[\\/]".join(map(re.escape, re.split(r"[\\/]", metrics_file["project"])))
        self._inside_project = re.compile(
            rf"^([\w-]+: ){folders}[\\/](?:\.claude[\\/]worktrees[\\/][^\\/]+[\\/])?", re.I
        )

    def candidates(self, candidates: Iterable[Json]) -> str:
        return markdown.bullets(map(self._candidate, candidates))

    def when(self, event: Json) -> str:
        session = markdown.code(event["session"][:_SESSION_SHOWN])
        return self._language.phrase("candidate.when", time=local_time(event["at"], self._timezone), session=session)

    def action(self, action: str, in_table: bool = False) -> str:
        """Without the part that every action shares, which would push the telling part past the cut."""
        telling = self._inside_project.sub(r"\1", _LEADING_CD.sub(r"\1", one_line(action)))
        return markdown.code(redacted_anew(shorten(telling, _ACTION_SHOWN)), in_table)

    def output(self, text: str) -> str:
        """What a hook, a command or the owner said, as a quote in a list item."""
        return f"\n  > {markdown.text(redacted_anew(text))}" if text.strip() else ""

    def _candidate(self, candidate: Json) -> str:
        action, words = candidate["last_action"], owner_words(candidate)
        what = self._language.phrase(
            f"candidate.{candidate['kind']}{'' if action else '_alone'}", action=self.action(action or "")
        )
        line = f"{self.when(candidate)}, {what}"
        if words and words == candidate["next_prompt"]:
            line += self._language.phrase("candidate.then_wrote")
        # The id is for whoever labels the candidate, and stays out of the rendered page.
        mark = f"<!-- id: {markdown.comment_word(candidate['id'])} -->"
        return f"{line}: {mark}{self.output(words)}" if words else f"{line}. {mark}"


def redacted_anew(text: str) -> str:
    """Joined lines or a cut can make text look like a secret, and `publish` would then refuse our own draft."""
    return Redactor()(one_line(text))
