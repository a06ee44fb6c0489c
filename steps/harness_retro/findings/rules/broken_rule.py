"""An instruction that a check counts is often broken. The finding says whether the rule or the agent looks wrong.

The check is one of the settings, or one that the retro has drawn from the instruction.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from harness_retro.checks.counts import Breach, CheckCount, DatedCheck
from harness_retro.checks.registration import is_enforced
from harness_retro.core.text import shorten
from harness_retro.findings import calls, patching
from harness_retro.findings.cost import Cost
from harness_retro.findings.finding import Call, Case, Code, Line, Phrase, Proposal, Text, Values
from harness_retro.findings.rule import Observed, Rule
from harness_retro.findings.rules import unread_document
from harness_retro.measures.candidates import Candidate
from harness_retro.measures.check_figures import broken_path
from harness_retro.patches.edits import Edit
from harness_retro.transcripts.events import Action, Prompt

_OBJECTION = re.compile(
    r"\b(?:not?|never|stop|instead|why|forgot|again|dont|не|нет|никогда|зачем|почему|забыл)\b|n['’]t\b", re.IGNORECASE
)
_WAIVER = r"\b(?:skip|without|no need to|don['’]?t run|без|пропусти|не запускай)\b.{0,30}"
_SHOWN = 100
# To enforce such a rule would stop what the owner wants, or what cannot be done otherwise.
_NOT_TO_ENFORCE = ("asked", "unworkable")
# A rule that is kept on at most this share of so many chances is nobody's practice.
_DEAD_LETTER_SHARE, _DEAD_LETTER_CHANCES = 0.1, 5


def find(observed: Observed) -> Iterator[Proposal]:
    least, numbered = observed.settings.get("findings.broken_rule.percent", int), observed.subjects_of("broken-rule")
    # The patch of another finding adds these, so that finding is about their breaches already.
    patched = unread_document.checks_of_findings(observed)
    for count in observed.checks:
        # Where another hook or a permission rule stops the calls, the rule holds.
        unstopped = [it for it in count.breaches if it.has_run or it.is_denied_by_owner]
        is_often = 100 * len(unstopped) >= least * count.figures["chances"] and 2 * len(unstopped) > len(count.breaches)
        # A proposed check from a file that is never loaded is the business of `unloaded`.
        is_unknown = count.check.is_proposed and _is_unloaded(count.check, observed)
        if count.check.name in numbered or (is_often and not is_unknown and count.check.name not in patched):
            yield _proposal(count, observed)


def _proposal(count: CheckCount, observed: Observed) -> Proposal:
    check, breaches = count.check, count.breaches[::-1]
    line = observed.guidance.line_at(check.source) if check.source else None
    asked = [it for it in breaches if _was_asked_for(it, check, observed)]
    objections = _objections(check, {it.session for it in breaches}, observed)
    reason = _reason(count, len(asked), bool(objections), observed)
    word = _last_word(check.written.get("never") or check.written.get("before") or [])
    is_guarded = not check.is_proposed and is_enforced(check.written, observed.harness)
    remedy = "counted" if "after" in check.written else "enforced" if is_guarded else ""
    values: Values = {
        "name": Code(check.name),
        "rule": Text(shorten(str(check.written.get("says") or check.name.replace("-", " ")).replace("`", ""), _SHOWN)),
        "chances": count.figures["chances"],
        "kept": count.figures["chances"] - len(breaches),
        "asked": len(asked),
        "tries": count.tries,
        "skill": Code(f"/{check.spares}"),
        "spared": Phrase("spared") if check.spares else Text(""),
    }
    variants = [reason, remedy, "proposed" if check.is_proposed else "", "" if check.has_kept_form else "ban"]
    # The objections add nothing to the count. They keep the same trouble from making a second finding.
    said = [replace(Case.of(it), count=0) for it in reversed(objections)]
    cases = [*said[:1], *(_case(it, word) for it in breaches), *said[1:]]
    denials = sum(it.is_denied_by_owner for it in breaches)
    return Proposal(
        cases,
        check.name,
        values,
        " ".join(variants),
        watch=broken_path(check.name),
        cost=Cost(prompts=max(denials, len(objections)), breaches=sum(it.has_run for it in breaches)),
        lines=[line] if line else [],
        edits=[] if reason in _NOT_TO_ENFORCE or remedy else _edits(check, line, observed),
    )


def _reason(count: CheckCount, asked: int, was_objected_to: bool, observed: Observed) -> str:
    """What tells who is wrong. Empty where nothing speaks for the rule or against it."""
    check, broken, chances = count.check, len(count.breaches), count.figures["chances"]
    if broken and 2 * asked >= broken:
        return "asked"
    if count.tries > 1 and count.failed_tries == count.tries:
        return "unworkable"
    if _is_unloaded(check, observed):
        return "unloaded"
    if any(it.is_denied_by_owner for it in count.breaches):
        return "denied"
    if was_objected_to:
        return "insisted"
    if chances - broken > _DEAD_LETTER_SHARE * chances:
        return "sometimes-kept"
    return "dead-letter" if check.has_kept_form and chances >= _DEAD_LETTER_CHANCES else ""


def _edits(check: DatedCheck, line: Line | None, observed: Observed) -> list[Edit]:
    if check.is_proposed and line:
        return patching.adding_a_check(observed, check.name, check.written, line)
    return patching.enforcing(observed, check.written)


def _is_unloaded(check: DatedCheck, observed: Observed) -> bool:
    file = check.source.file if check.source else ""
    return any(it.place.file == file and it.loading == "never" for it in observed.guidance.documents)


def _was_asked_for(breach: Breach, check: DatedCheck, observed: Observed) -> bool:
    """Whether the owner's last prompt before it named the banned command, or waived the needed one."""
    session = next((it for it in observed.sessions if it.id == breach.session), None)
    prompts = [it for it in session.inputs if it.kind == "prompt" and it.at <= breach.at] if session else []
    if not (prompts and (mention := _mention(check))):
        return False
    return _waives(prompts[-1], mention) if "needs" in check.written else _orders(prompts[-1], mention)


def _objections(check: DatedCheck, sessions: set[str], observed: Observed) -> list[Candidate]:
    """The owner's corrections in these sessions that name the command, other than to ask for the breach."""
    mention, candidates = _mention(check), (it for it in observed.labelled.corrections.all if it.session in sessions)
    if "needs" in check.written and mention:
        # "The test is wrong" is about something else than "you did not run the tests".
        mention = rf"\b(?:run|ran|running|запус\w+)\b.{{0,30}}{mention}"
    naming = [it for it in candidates if mention and re.search(mention, it.owner_words, re.IGNORECASE)]
    return [it for it in naming if _OBJECTION.search(it.owner_words)]


def _mention(check: DatedCheck) -> str:
    """Finds in a prompt the needed command, the banned branch or the banned command. Empty if words cannot tell."""
    written = check.written
    if "on_branch" in written:
        return rf"\b(?:to|on|in|в) (?:{'|'.join(map(re.escape, written['on_branch']))})\b"
    is_plain = "needs" in written or written.keys().isdisjoint(("with", "without", "outside"))
    word = _last_word(written.get("needs") or written["never"]) if is_plain else ""
    return rf"(?<![\w-]){re.escape(word)}s?(?![\w-])" if word else ""


def _waives(prompt: Prompt, mention: str) -> bool:
    return re.search(_WAIVER + mention, prompt.text, re.IGNORECASE) is not None


def _orders(prompt: Prompt, mention: str) -> bool:
    naming = [it for it in re.split(r"[.!?\n]\s", prompt.text) if re.search(mention, it, re.IGNORECASE)]
    return bool(naming) and not any(map(_OBJECTION.search, naming))


def _last_word(patterns: Sequence[str]) -> str:
    """`merge` of `Bash(gh pr merge *)`. Empty for any tool but the shell."""
    words = re.findall(r"[\w-][\w.:-]*", patterns[0][5:]) if patterns and patterns[0].startswith("Bash(") else []
    return words[-1].rstrip(":") if words else ""


def _case(breach: Breach, word: str) -> Case:
    call = Action(breach.call.tool, calls.part_with(word, breach.call.subject))
    return Case(breach.session, breach.at, values={"call": Call(call)}, id=breach.id)


RULE = Rule(
    find=find,
    watches=broken_path("{subject}"),
    phrases={
        "title": "A rule is often broken: “{rule}”",
        "counts": "The check {name} was broken on {count} of {chances:chance}, in {sessions:session}.{spared}",
        "counts/ban": "The check {name} was broken {count:time}, in {sessions:session}.",
        "spared": " What {skill} prescribes is not counted as broken.",
        "example": "{when}, {call}",
        "note": "**The agent looks wrong:** you did not ask for these calls, and nothing speaks against the rule.",
        "note/sometimes-kept": (
            "**The agent looks wrong:** it kept the rule {kept:time}, so the rule can be kept, and you did not ask "
            "for most of the exceptions."
        ),
        "note/denied": "**The agent looks wrong:** you yourself denied such a call.",
        "note/insisted": "**The agent looks wrong:** you have corrected it over this.",
        "note/asked": "**The rule looks wrong:** {asked} of these calls came after you had asked for just that.",
        "note/unworkable": "**The rule looks wrong:** what it asks for was tried {tries:time}, and always failed.",
        "note/dead-letter": "**The rule looks wrong:** it is hardly ever kept, and you have never objected.",
        "note/unloaded": "**The rule is in the wrong place:** the client never loads its file.",
        "change": "Words alone have not held. Register the guard, which refuses such a call and says what to do.",
        "action": "Enforce {name}",
        "change/proposed": (
            "Words alone have not held. Add the check to the settings, with the guard, which refuses such a call and "
            "tells the agent what to do."
        ),
        "change/enforced": (
            "The guard is registered now. If calls still get past it, look at them with `show`, and see in `/hooks` "
            "that it runs."
        ),
        "change/counted": (
            "The guard cannot ask for a call that has yet to come. Have a `PostToolUse` or `Stop` hook make that call."
        ),
        "change/asked": "Write your exception into the line and the check, or delete both.",
        "action/asked": "Give the rule behind {name} its exception",
        "change/unworkable": "Correct the command in the line and the check, or delete both.",
        "action/unworkable": "Correct the rule behind {name}",
        "change/dead-letter": "Delete the line, which teaches that rules are optional. If you do mean it, enforce it.",
        "action/dead-letter": "Drop or enforce the rule behind {name}",
    },
)
