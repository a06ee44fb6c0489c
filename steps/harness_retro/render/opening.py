"""The first lines of a draft: what to mend, and whether earlier changes helped."""

from collections import defaultdict
from collections.abc import Iterator

from harness_retro.language.translation import Language
from harness_retro.measures.metrics_file import Verdict
from harness_retro.render import markdown
from harness_retro.render.facts import Facts
from harness_retro.render.findings import (
    ListedFinding,
    listed_findings,
    mended_line,
    to_mend,
    with_open_patches,
    wording_of,
)
from harness_retro.render.worked import CLEAR_VERDICTS, judged
from harness_retro.retros.document import Document

FIRST_FINDINGS = 3


def opening(facts: Facts, edited: Document, language: Language) -> str:
    findings = listed_findings(facts, edited, language)
    first, rest = to_mend(findings)[:FIRST_FINDINGS], to_mend(findings)[FIRST_FINDINGS:]
    return markdown.paragraphs(
        language.phrase("opening.first" if first else "opening.nothing_left" if findings else "opening.nothing"),
        "\n".join(_item(rank, it, facts, language) for rank, it in enumerate(first, start=1)),
        _the_rest(rest, facts, language) if rest else None,
        mended_line(findings, language),
        *_verdicts(facts, language),
    )


def in_brief(finding: ListedFinding, facts: Facts, language: Language) -> list[str]:
    """The lines under its title. A finding that the owner wrote has none."""
    patch = [language.phrase("patch.open", id=it) for it in with_open_patches([finding], facts)]
    return wording_of(finding.raised, facts, language).in_brief + patch if finding.raised else []


def _item(rank: int, finding: ListedFinding, facts: Facts, language: Language) -> str:
    heading = f"{rank}. **{finding.id}** {markdown.owners(finding.title)}"
    if finding.open_since:
        heading += f" ({language.phrase('report.open_since', retro=markdown.text(finding.open_since))})"
    return "\n   - ".join([heading, *in_brief(finding, facts, language)])


def _the_rest(rest: list[ListedFinding], facts: Facts, language: Language) -> str:
    more, patched = language.phrase("opening.more", count=len(rest)), with_open_patches(rest, facts)
    return f"{more} {language.phrase('opening.patched', ids=', '.join(patched))}" if patched else more


def _verdicts(facts: Facts, language: Language) -> Iterator[str]:
    """A line for each finding that was mended or has clearly moved. The others are only named, by verdict."""
    titles = {it.id: f"**{it.id}** {markdown.owners(it.title)}" for it in facts.earlier.findings}
    done = {it.id for it in facts.earlier.findings if it.is_done}
    lines, unclear = [], defaultdict[str, list[str]](list)
    for it in facts.metrics.verdicts or ():
        if it.verdict in CLEAR_VERDICTS or it.id in done:
            lines.append(f"{titles.get(it.id, it.id)}: {_moved(it, language)}")
        else:
            unclear[it.verdict].append(it.id)
    watched = {it.watch for it in facts.metrics.verdicts or ()}
    for it in facts.metrics.check_verdicts or ():
        if it.verdict in CLEAR_VERDICTS and it.watch not in watched:
            lines.append(f"{markdown.code(it.id)}: {_moved(it, language)}")
    lines += [
        language.phrase("opening.not_done", ids=", ".join(ids), verdict=language.phrase(f"verdicts.{name}"))
        for name, ids in unclear.items()
    ]
    if lines:
        yield language.phrase("opening.verdicts")
        yield markdown.bullets(lines)


def _moved(verdict: Verdict, language: Language) -> str:
    label, before, now, word = judged(verdict, language)
    return language.phrase("opening.moved", verdict=word, label=label, before=before, now=now)
