"""The handlers of every event in a `hooks` object, which settings, plugins and front matter all write alike."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from harness_retro.harness.contents import Hook, Unread
from harness_retro.harness.files import Files, Text
from harness_retro.harness.structured import Value


class Registration(Struct, frozen=True):
    hook: Hook
    # The file that has it.
    source: Path
    # As it is written, with the keys that only a replay needs.
    handler: Value
    # What `${CLAUDE_PLUGIN_ROOT}` stands for.
    plugin_folder: Path | None = None


def registrations_in(
    files: Files, text: Text, events: Value, only_in: str = "", plugin_folder: Path | None = None
) -> Iterator[Registration]:
    def note_shape(value: Value) -> None:
        files.note(Unread(text.file, "broken", 'hooks are written {"Event": [{"hooks": [{"type": …}]}]}', value.line))

    if events.content and not events.fields:
        note_shape(events)
    for event, groups in events.fields.items():
        if groups.content and not groups.items:
            note_shape(groups)
        for group in groups.items:
            if not isinstance(group["hooks"].content, list):
                note_shape(group)
            for handler in group["hooks"].items:
                if hook := _hook(text, event, group["matcher"].text, handler, only_in):
                    yield Registration(hook, text.path, handler, plugin_folder)
                else:
                    note_shape(handler)


def _hook(text: Text, event: str, matcher: str, handler: Value, only_in: str) -> Hook | None:
    work = handler["command"] or handler["url"] or handler["prompt"] or handler["tool"]
    if not (work.text and handler["type"].text):
        return None
    timeout, arguments = handler["timeout"].text, handler["args"].texts
    return Hook(
        place=text.place(work.line),
        scope=text.scope,
        event=event,
        matcher=matcher,
        command=shlex.join([work.text, *arguments]) if arguments else work.text,
        timeout=float(timeout) if re.fullmatch(r"\d{1,9}(?:\.\d+)?", timeout) else None,
        is_async=handler["async"].is_on() or handler["asyncRewake"].is_on(),
        type=handler["type"].text,
        condition=handler["if"].text,
        only_in=only_in,
    )
