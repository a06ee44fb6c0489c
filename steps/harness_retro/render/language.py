"""One language's phrases, plurals and number formats."""

import re
from pathlib import Path
from typing import Any

from harness_retro.core import yaml_file

DASH = "—"
# `{name}` is a value; `{name:noun}` is a number followed by the noun in the form that it takes.
_PLACEHOLDER = re.compile(r"\{(\w+)(?::(\w+))?\}")


class Language:
    def __init__(self, path: Path) -> None:
        self.code = path.stem
        self.phrases: dict[str, Any] = yaml_file.load(path)

    def __call__(self, key: str, /, **values: str | float) -> str:
        """The phrase `group.name`, filled in. Text values must be escaped already."""
        group, _, name = key.partition(".")

        def fill(found: re.Match[str]) -> str:
            value = values[found[1]]
            if isinstance(value, str):
                return value
            return self.counted(value, found[2]) if found[2] else self.number(value)

        return _PLACEHOLDER.sub(fill, self.phrases[group][name])

    def number(self, value: float, decimals: int | None = None) -> str:
        if decimals is None:
            decimals = 0 if value == int(value) else 1
        marks = self.phrases["numbers"]
        return f"{value:,.{decimals}f}".translate({ord(","): marks["thousands"], ord("."): marks["decimal"]})

    def percent(self, share: float) -> str:
        hundredths = share * 100
        return self("numbers.percent", value=self.number(round(hundredths, 1 if abs(hundredths) < 10 else 0)))

    def size(self, size: float) -> str:
        units = self.phrases["numbers"]["sizes"]
        power = next((power for power in range(len(units)) if abs(size) < 999.95 * 1000**power), len(units) - 1)
        return f"{self.number(size / 1000**power, 1 if power else 0)} {units[power]}"

    def counted(self, number: float, noun: str) -> str:
        if idiom := self.phrases["idioms"].get(f"{number} {noun}"):
            return str(idiom)
        forms = self.phrases["nouns"][noun]
        return f"{self.number(number)} {forms[self._plural_form(int(number))]}"

    def _plural_form(self, number: int) -> int:
        if self.code != "ru":
            return 0 if number == 1 else 1
        if 11 <= number % 100 <= 14:
            return 2
        return {1: 0, 2: 1, 3: 1, 4: 1}.get(number % 10, 2)
