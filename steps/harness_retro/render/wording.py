"""Fills in the phrases that a rule has for its findings."""

from harness_retro.core.text import one_line, shorten
from harness_retro.findings.finding import (
    Call,
    Case,
    Code,
    Codes,
    Day,
    Decimal,
    Finding,
    Line,
    Listed,
    Phrase,
    Size,
    Text,
    Value,
    Values,
)
from harness_retro.findings.rule import rule_named
from harness_retro.language.translation import Language
from harness_retro.render import markdown
from harness_retro.render.quotes import Quoter, redacted_anew

_LINE_SHOWN, _PLACES_NAMED = 160, 2


class Wording:
    """The parts of one finding, as Markdown."""

    def __init__(self, finding: Finding, quoter: Quoter, language: Language) -> None:
        self._finding, self._language, self._quoter = finding, language, quoter
        self._english = rule_named(finding.rule).phrases

    def phrase(self, name: str) -> str:
        """Empty if the rule has no such phrase."""
        finding = self._finding
        return self._filled(name, {"count": finding.count, "sessions": finding.sessions, **finding.values})

    @property
    def cost(self) -> str:
        """Such as `3 prompts, 2 minutes`. Less than a minute or a cent is not worth naming."""
        cost, language = self._finding.cost, self._language
        amounts = {"prompt": cost.prompts, "failed_call": cost.failed_calls, "minute": round(cost.minutes)}
        parts = [language.counted(amount, noun) for noun, amount in amounts.items() if amount]
        parts += [language.dollars(cost.dollars)] if cost.dollars >= 0.01 else []
        parts += [language.phrase("findings.breaches", calls=cost.breaches)] if cost.breaches else []
        parts += [language.phrase("findings.without", sessions=cost.sessions)] if cost.sessions else []
        return ", ".join(parts)

    @property
    def cost_sentence(self) -> str:
        return self._language.phrase("findings.cost", cost=self.cost) if self.cost else ""

    @property
    def change(self) -> str:
        return self._language.phrase("findings.change", change=self.phrase("change"))

    @property
    def where(self) -> str:
        """For a change that is shown without the rest of its finding, since it may say "that line"."""
        places = list(dict.fromkeys(markdown.code(redacted_anew(str(it.place))) for it in self._finding.lines))
        named = markdown.first_few(places, _PLACES_NAMED)
        return self._language.phrase("findings.where", places=named) if places else ""

    @property
    def in_brief(self) -> list[str]:
        """Why it matters and what to do, as a few sentences that each stand alone."""
        return list(filter(None, [self.cost_sentence or self.phrase("counts"), self.change, self.where]))

    def diagnosis(self, closed_as: str | None) -> str:
        """What stands between the examples and the change."""
        lines = self._finding.lines
        return markdown.paragraphs(
            self.phrase("note").strip(),
            self._language.phrase("findings.lines") if lines else None,
            markdown.bullets(map(self._line, lines)),
            self._language.phrase("findings.back", id=closed_as) if closed_as else None,
        )

    def example(self, case: Case) -> str:
        if case.candidate:
            return self._quoter.candidate(case.candidate, shows_id=True)
        if not (case.at or case.values):
            return ""
        when = self._quoter.when(case.session, case.at, case.id) if case.at else ""
        return self._filled("example", {"count": case.count, **case.values}, when=when) + self._quoter.quote(case.quote)

    def _line(self, line: Line) -> str:
        place = markdown.code(redacted_anew(str(line.place)))
        if line.place.since:
            place = self._language.phrase("findings.since", place=place, day=self._quoter.day(line.place.since))
        return f"{place}: {self._shown(Code(line.text, _LINE_SHOWN))}" if line.text.strip() else place

    def _filled(self, name: str, values: Values, **ready: str) -> str:
        variants = (f"{name}/{variant}" for variant in self._finding.variant.split())
        name = next((variant for variant in variants if variant in self._english), name)
        template = self._language.translated(f"rule-{self._finding.rule}.{name}", self._english.get(name, ""))
        named = {key: self._shown(value) for key, value in values.items() if f"{{{key}" in template}
        return self._language.fill(template, **ready, **named)

    def _shown(self, value: Value) -> str | float:
        match value:
            case Text(text):
                return markdown.text(redacted_anew(text))
            case Code(text, limit):
                return markdown.code(shorten(one_line(redacted_anew(text)), limit) if limit else redacted_anew(text))
            case Codes(texts):
                return ", ".join(markdown.code(redacted_anew(text)) for text in texts)
            case Listed(key, items):
                return ", ".join(
                    self._language.phrase(key, **{name: self._shown(it) for name, it in item.items()}) for item in items
                )
            case Decimal(number):
                return round(number, 1)
            case Day(moment):
                return self._quoter.day(moment)
            case Call(action):
                return self._quoter.call(action)
            case Size(size):
                return self._language.size(size)
            case Phrase(key):
                return self._language.phrase(key) if "." in key else self.phrase(key)
        return value
