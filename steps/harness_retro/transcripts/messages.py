"""Tells what a message on the owner's side is: a prompt, an interruption, a typed skill, or none of them."""

import re
from dataclasses import dataclass
from typing import Literal

from harness_retro.core.files import Json
from harness_retro.transcripts.records import Message

_OPENING_TAG = re.compile(r"\s*<([\w-]+)(?:\s[^<>]{0,500})?>")
_COMMAND_NAME = re.compile(r"<command-name>\s*/?([^<\s]+)\s*</command-name>")
_FIRST_ARGUMENT = re.compile(r"<command-args>\s*([^<\s]*)")


@dataclass(frozen=True)
class Typed:
    kind: Literal["prompt", "interruption", "skill"]
    # For a skill, its name.
    text: str
    argument: str = ""


class MessageRules:
    def __init__(self, prompts: Json, skills: Json) -> None:
        self._wrappers = {name.strip("<>") for name in prompts["wrappers"]}
        self._interruptions = tuple(prompts["interruptions"])
        self._generated = tuple(prompts["generated"])
        self._built_in = {name.removeprefix("/") for name in skills["built_in"]}

    def classify(self, message: Message) -> Typed | None:
        if message.is_generated:
            return None
        text = self._without_wrappers(message.text)
        if text.startswith(self._interruptions):
            return Typed("interruption", text)
        if text.startswith(("<command-name>", "<command-message>")):
            return self._typed_skill(text)
        if text.startswith(("<", *self._generated)) or not (text or message.has_image):
            return None
        return Typed("prompt", text)

    def _without_wrappers(self, text: str) -> str:
        position = 0
        while (tag := _OPENING_TAG.match(text, position)) and tag[1] in self._wrappers:
            closing = f"</{tag[1]}>"
            if (end := text.find(closing, tag.end())) < 0:
                break
            position = end + len(closing)
        return text[position:].strip()

    def _typed_skill(self, text: str) -> Typed | None:
        name, argument = _COMMAND_NAME.search(text), _FIRST_ARGUMENT.search(text)
        if not name or name[1] in self._built_in:
            return None
        return Typed("skill", name[1], argument[1] if argument else "")
