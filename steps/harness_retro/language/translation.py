"""One language's phrases, plurals and number formats. Every word of a draft, a report or a Jira issue passes here."""

import re
from pathlib import Path

import msgspec

from harness_retro.core import yaml_file

DASH = "—"
# `{name}` is a value; `{name:noun}` is a number followed by the noun in the form that it takes.
_PLACEHOLDER = re.compile(r"\{(\w+)(?::(\w+))?\}")


class _Grammar(msgspec.Struct, frozen=True):
    # For each form of a noun, a regular expression for the numbers that take it. The first that fits holds.
    plurals: list[str]
    sizes: list[str]
    nouns: dict[str, list[str]]
    # "1 time" -> "once".
    idioms: dict[str, str]


class Language:
    def __init__(self, path: Path) -> None:
        self.code, table = path.stem, yaml_file.load(path)
        self._grammar = msgspec.convert(table.pop("grammar"), _Grammar)
        self.groups = msgspec.convert(table, dict[str, dict[str, str]])

    def phrase(self, key: str, /, **values: str | float) -> str:
        """The phrase `group.name`, filled in. Text values must be escaped already."""
        group, _, name = key.partition(".")
        return self.fill(self.groups[group][name], **values)

    def translated(self, key: str, english: str) -> str:
        """For a text whose English stands beside its code, as a rule's and a metric's does. It is not filled in."""
        group, _, name = key.partition(".")
        return self.groups.get(group, {}).get(name, english)

    def fill(self, template: str, /, **values: str | float) -> str:
        def value_of(found: re.Match[str]) -> str:
            value = values[found[1]]
            if isinstance(value, str):
                return value
            return self.counted(value, found[2]) if found[2] else self.number(value)

        return _PLACEHOLDER.sub(value_of, template)

    def number(self, value: float, decimals: int | None = None) -> str:
        if decimals is None:
            decimals = 0 if value == int(value) else 1
        marks = self.groups["numbers"]
        return f"{value:,.{decimals}f}".translate({ord(","): marks["thousands"], ord("."): marks["decimal"]})

    def percent(self, share: float) -> str:
        hundredths = share * 100
        return self.phrase("numbers.percent", value=self.number(round(hundredths, 1 if abs(hundredths) < 10 else 0)))

    def dollars(self, amount: float) -> str:
        """With more decimals where cents would make it look free."""
        return self.phrase("numbers.dollars", value=self.number(amount, 4 if 0 < amount < 0.01 else 2))

    def size(self, size: float) -> str:
        units = self._grammar.sizes
        power = next((power for power in range(len(units)) if abs(size) < 999.95 * 1000**power), len(units) - 1)
        return f"{self.number(size / 1000**power, 1 if power else 0)} {units[power]}"

    def counted(self, number: float, noun: str) -> str:
        if idiom := self._grammar.idioms.get(f"{number} {noun}"):
            return idiom
        forms = zip(self._grammar.plurals, self._grammar.nouns[noun], strict=True)
        form = next(form for numbers, form in forms if re.fullmatch(numbers, str(int(number))))
        return f"{self.number(number)} {form}"
