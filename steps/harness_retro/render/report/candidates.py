"""The report's candidates for corrections. page.js lists and filters them."""

from collections.abc import Mapping

from msgspec import Struct

from harness_retro.core.period import local_time
from harness_retro.core.text import inert, shorten
from harness_retro.language.translation import Language
from harness_retro.measures.candidates import Candidate, by_strength
from harness_retro.measures.correction_labels import in_words
from harness_retro.render.facts import Facts
from harness_retro.render.quotes import Quoter, show_command

_LONGEST_WHOLE = 4000


class CandidateRow(Struct, frozen=True, omit_defaults=True):
    id: str
    session: str
    kind: str
    state: str
    label: str
    when: str
    percent: str
    signals: list[str]
    reply: str
    action: str
    words: str
    command: str
    # Follows the action, if that never ran.
    fate: str = ""
    # Leads up to the words, if they are those of the next prompt.
    sequel: str = ""
    # Only if `words` is cut: as much of the text as anyone would read here, then the other words that the rest has.
    whole: str = ""
    further_words: str = ""


def candidate_rows(
    facts: Facts, long_words: Mapping[str, str], most: int, reply_limit: int, language: Language
) -> list[CandidateRow]:
    corrections, quoter = facts.labelled.corrections, Quoter.of(facts, language)
    labels = {it.id: ("skipped", language.phrase("report.skipped")) for it in corrections.skipped}
    labels |= {it.id: ("confirmed", in_words(kind)) for kind, group in corrections.by_kind.items() for it in group}

    def row(it: Candidate) -> CandidateRow:
        whole = inert(long_words.get(it.id, ""))
        return CandidateRow(
            *(it.id, it.session, it.kind),
            *labels.get(it.id, ("unlabelled", "")),
            when=local_time(it.at, facts.period.timezone),
            percent=language.percent(round(it.process, 2)),
            signals=it.signals,
            reply=it.end_of_reply(reply_limit),
            action=quoter.plain_call(it.last_action) if it.last_action else "",
            words=inert(it.owner_words),
            command=show_command(it.id),
            fate=quoter.fate_of_call(it),
            sequel=quoter.sequel(it),
            whole=shorten(whole, _LONGEST_WHOLE),
            further_words=_further_words(whole) if len(whole) > _LONGEST_WHOLE else "",
        )

    return [row(it) for it in by_strength(corrections.all)[:most]]


def _further_words(text: str) -> str:
    """The filter looks for single words, so each is needed once, however long a paste is."""
    held = set(shorten(text, _LONGEST_WHOLE).split())
    return " ".join(word for word in dict.fromkeys(text.split()) if word not in held)
