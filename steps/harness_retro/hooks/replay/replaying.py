"""Replays the corpus's cases in parallel, each in a sandbox of its own."""

import threading

from msgspec import Struct

from harness_retro.checks.acts import Call
from harness_retro.checks.past import refusal_of
from harness_retro.core.errors import BadInputError
from harness_retro.core.scratch import require_room, scratch_folder
from harness_retro.core.system import IS_UNIX
from harness_retro.core.text import one_line, shorten
from harness_retro.harness.hooks import Handler, refuse_miscased_tools, settings_files
from harness_retro.hooks.corpus import Case
from harness_retro.hooks.export import action_of
from harness_retro.hooks.replay.asking import ask, ask_rules, workers
from harness_retro.hooks.replay.bases import Bases, sandboxes_folder
from harness_retro.hooks.replay.decision import ALLOW, UNREPLAYABLE, Answer, failed, outcome
from harness_retro.hooks.replay.doubts import NOT_ON_WINDOWS, Doubt, doubt_about
from harness_retro.hooks.replay.results import Result
from harness_retro.hooks.replay.selection import handlers_for, name_of, request_of, suspects
from harness_retro.hooks.replay.setup import Setup, is_the_guard
from harness_retro.hooks.sandbox_spec import file_path
from harness_retro.redaction.redactor import Redactor
from harness_retro.transcripts.events import Action

_SHOWN = 300
_REMEDY = "add a hook's own file to the setting hooks.files, and a project's file to the label's sandbox"


def replay(cases: list[Case], setup: Setup, redact: Redactor) -> list[Result] | None:
    """None where no hook is defined anywhere and nothing could be judged: the hooks are then in a file not named."""
    named = settings_files(setup.where.harness, setup.settings.settings)
    tools = {case.tool or "" for case in cases} - {""}
    refuse_miscased_tools((it for it in setup.client.handlers if it.source in named), tools)
    with scratch_folder("bases-", sandboxes_folder()) as folder, workers() as (pool, stop):
        bases = Bases(setup, folder) if IS_UNIX else None
        replayer = _Replay(setup, bases, _lacking_files(cases, setup), redact, stop)
        results = list(pool.map(replayer.result, cases))
    is_telling = setup.client.has_hooks or any(it.got != UNREPLAYABLE or it.is_left_out for it in results)
    return results if is_telling else None


def _lacking_files(cases: list[Case], setup: Setup) -> list[str]:
    """Files that hooks name and that neither a kit nor any label gives. A hook may pass silently without them."""
    given = {file_path(name) for case in cases for name in case.sandbox.files}
    return sorted({file.as_posix() for kit in setup.kits for file in kit.withheld} - given)


class _Replay(Struct, frozen=True):
    setup: Setup
    # None where no hook can be started.
    bases: Bases | None
    lacking_files: list[str]
    redact: Redactor
    stop: threading.Event

    def result(self, case: Case) -> Result:
        request = request_of(case)
        handlers = handlers_for(case, request, self.setup.client.handlers) if case.tool else []
        answers = self._answers(case, handlers)
        doubt = self._doubt(case, handlers)
        # A handler that cannot be replayed leaves the case open, unless a script blocked the call and one answered now.
        is_open = [answer.decision == UNREPLAYABLE for answer in answers]
        is_in_doubt = doubt is not None or (any(is_open) and (all(is_open) or not case.hook))
        answers += ask_rules(self.setup.client.rules, request, answers)
        # A user's or a plugin's hook may need more of the home folder than a sandbox has. It fails only its own cases.
        strangers = {name_of(it) for it in handlers if it.scope in ("user", "plugin") and not suspects(case, [it])}
        got = outcome([it for it in answers if it.fails_closed or not (it.fault and it.by in strangers)], is_in_doubt)
        reason = doubt if got == UNREPLAYABLE else None
        call = action_of(case.tool, self.redact.value(case.input))
        return Result(
            id=case.id,
            hook=case.hook,
            call=Action(self._shown(call.tool), self._shown(call.subject)),
            expected=case.expected,
            got=got,
            why=case.why,
            known=case.known,
            said=self._said(answers) if answers or reason else ["no handler matches this call"],
            faults=([self._shown(reason.why)] if reason else []) + self._faults(answers, bool(handlers)),
            is_left_out=reason is not None and reason.is_elsewhere,
        )

    def _doubt(self, case: Case, handlers: list[Handler]) -> Doubt | None:
        if not case.tool:
            return Doubt("the case: the transcript did not have the call; label it with skip")
        if not self.bases and not all(map(is_the_guard, handlers)):
            return Doubt(NOT_ON_WINDOWS, is_elsewhere=True)
        return doubt_about(case, self.setup)

    def _said(self, answers: list[Answer]) -> list[str]:
        telling = (it for it in answers if not it.fault and (it.decision != ALLOW or it.message))
        return [self._shown(f"{it.by}: {it.message or it.decision}") for it in telling]

    def _faults(self, answers: list[Answer], has_handlers: bool) -> list[str]:
        faults = [
            self._shown(f"{it.by}: {it.fault}") + "; onFailure makes that a block" * it.fails_closed
            for it in answers
            if it.fault
        ]
        if has_handlers and self.lacking_files:
            faults.append(self._shown(f"the sandbox lacks {', '.join(self.lacking_files[:3])}; {_REMEDY}"))
        elif any(answer.fault and answer.lacks_a_file for answer in answers):
            faults.append(f"the sandbox may lack a file; {_REMEDY}")
        return faults

    def _shown(self, text: str) -> str:
        return shorten(one_line(self.redact(text)), _SHOWN)

    def _answers(self, case: Case, handlers: list[Handler]) -> list[Answer]:
        answers = [self._as_the_guard(handler, case) for handler in handlers if is_the_guard(handler)][:1]
        if not (self.bases and (started := [handler for handler in handlers if not is_the_guard(handler)])):
            return answers
        with scratch_folder("case-", sandboxes_folder()) as top:
            try:
                sandbox = self.bases.sandbox_for(case, case.sandbox, top)
            except (OSError, ValueError, BadInputError) as error:
                require_room(top, str(error))
                return [*answers, failed("the sandbox", f"it cannot be laid out: {error}", fails_closed=False)]
            return answers + [ask(handler, case, sandbox, self.stop) for handler in started]

    def _as_the_guard(self, handler: Handler, case: Case) -> Answer:
        places, branch = request_of(case).places, case.sandbox.branch or case.branch or ""
        call = Call(case.tool or "", case.input, places.cwd)
        refusal = refusal_of(self.setup.checks, call, places.root, branch, case.message or "")
        return Answer(name_of(handler), "deny" if refusal else ALLOW, refusal or "")
