"""Step: runs the rules, and ranks what they find."""

from harness_retro.checks.counts import read_counts
from harness_retro.core.files import read_record, write_record
from harness_retro.core.memo import Memo
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.findings.numbering import ids_given, read_own_draft
from harness_retro.findings.ranking import raise_findings
from harness_retro.findings.rule import Observed
from harness_retro.findings.speech import Parsed, Speech
from harness_retro.harness.contents import Harness
from harness_retro.language.terms import Vocabulary
from harness_retro.measures.details import Details
from harness_retro.measures.labelled import Labelled
from harness_retro.measures.metrics_file import read_metrics
from harness_retro.repos.search import Leftovers
from harness_retro.retros import outline
from harness_retro.retros.earlier import EarlierRetros
from harness_retro.retros.merge import is_edited
from harness_retro.transcripts.events import SessionCalls, SessionDigest, read_events, read_setbacks
from harness_retro.transcripts.highlights import read_highlights


def run(step: Step) -> str:
    earlier = read_record(step.paths["earlier"], EarlierRetros)
    draft = read_own_draft(step.paths["draft"])
    own_keys = ids_given(step.paths["kept_metrics"], draft)
    headings = list(outline.ids_by_key(draft))
    sessions = list(read_events(step.paths["events"], SessionDigest))
    observed = Observed(
        metrics=read_metrics(step.paths["metrics"]),
        previous=earlier.compared_metrics,
        details=read_record(step.paths["details"], Details),
        setbacks=read_setbacks(step.paths["events"]),
        sessions=sessions,
        speech=_speech(step, sessions),
        read_calls=lambda: read_events(step.paths["events"], SessionCalls),
        highlights=read_highlights(step.paths["highlights"]),
        harness=read_record(step.paths["contents"], Harness),
        checks=read_counts(step),
        labelled=read_record(step.paths["labelled"], Labelled),
        leftovers=read_record(step.paths["leftovers"], Leftovers).leftovers,
        numbered_keys=[*(finding.key for finding in earlier.numbered if finding.key), *own_keys],
        open_keys=[it.key for it in earlier.numbered if it.key and not it.is_done and it.key not in own_keys],
        drafted_keys=headings if is_edited(draft) or len(headings) > step.settings.get("findings.most", int) else [],
        corpus_file=step.in_harness("corpus"),
        settings=step.settings,
    )
    raised = raise_findings(observed, [finding.watch for finding in earlier.findings if finding.watch])
    write_record(step.paths["findings"], raised)
    return counted(len(raised.findings), "finding")


def _speech(step: Step, sessions: list[SessionDigest]) -> Speech:
    memo = Memo[Parsed](
        step.paths["speech_memo"], Parsed, Speech.__module__, step.settings.get("findings.words", object)
    )
    speech = Speech(sessions, Vocabulary(step.settings), memo.read())
    memo.write(speech.parsed)
    return speech
