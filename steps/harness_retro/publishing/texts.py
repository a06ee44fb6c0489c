"""The words of the issue, the commit and the pull request."""

import re

from markdown_it import MarkdownIt
from msgspec import Struct

from harness_retro.core.text import one_line, shorten
from harness_retro.language.translation import Language
from harness_retro.publishing.forge import Ticket
from harness_retro.render import markdown
from harness_retro.retros import outline
from harness_retro.retros.document import Document

_TITLE_LIMIT = 200
_MARKER = re.compile(r"<!-- harness-retro: .*? -->")
_CLOSES = re.compile(r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d{1,9})\b", re.IGNORECASE)


class Texts(Struct, frozen=True):
    name: str
    # The project's name, never its path.
    project: str
    language: Language

    @property
    def marker(self) -> str:
        """A hidden comment by which a later run, from any clone, finds the issue and the pull request."""
        return f"<!-- harness-retro: {markdown.comment_word(self.name)} {markdown.comment_word(self.project)} -->"

    def is_namesake(self, marker: str | None) -> bool:
        """Whether the marker is of a retro with this name but about another project."""
        return marker is not None and marker != self.marker and marker.split()[2] == self.marker.split()[2]

    @property
    def renaming(self) -> str:
        """The advice for a retro whose name is taken."""
        suffix = "-".join(re.findall(r"\w+", self.project.lower()))[:40] or "2"
        name = f"{self.name}-{suffix}"
        return f"rename the files named {self.name}, if any, to {name}, and pass `--name {name}` to run and publish"

    @property
    def title(self) -> str:
        return shorten(one_line(f"{self.language.phrase('headings.title')} {self.name}: {self.project}"), _TITLE_LIMIT)

    def issue(self) -> str:
        return markdown.paragraphs(
            self.language.phrase("publish.issue", project=markdown.code(self.project)), self.marker
        )

    def commit(self, issue: Ticket | None) -> str:
        return f"{self.title}\n\nRefs #{issue.number}" if issue else self.title

    def pull(self, issue: Ticket | None, draft: Document, draft_file: str) -> str:
        # In code spans, where a forge takes neither @name for a mention nor #1 for a reference.
        findings = [f"{finding.id} {markdown.code(_plain(finding.title))}" for finding in outline.findings(draft)]
        return markdown.paragraphs(
            closing(issue.number) if issue else None,
            self.language.phrase(
                "publish.pull", draft=markdown.code(draft_file), decisions=self.language.phrase("headings.decisions")
            ),
            f"**{self.language.phrase('headings.findings')}**" if findings else None,
            markdown.bullets(findings),
            self.marker,
        )


def marker_in(body: str) -> str | None:
    found = _MARKER.search(body)
    return found[0] if found else None


def closing(issue: int) -> str:
    """In English whatever the language, because the forge acts on the word."""
    return f"Closes #{issue}"


def closed_issues(body: str) -> list[int]:
    return list(map(int, _CLOSES.findall(re.sub(r"(`+).*?\1", "", body))))


def _plain(title: str) -> str:
    pieces = MarkdownIt("commonmark").parseInline(title)[0].children or ()
    # `markdown.code` may leave a text with angle brackets outside a code span, so look-alikes take their place.
    return "".join(piece.content for piece in pieces if piece.type != "html_inline").translate({60: "‹", 62: "›"})
