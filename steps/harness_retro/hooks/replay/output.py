"""A replay's results for the terminal and for a CI system."""

from collections.abc import Iterator
from xml.etree import ElementTree

from harness_retro.core.text import counted, one_line
from harness_retro.hooks.replay.decision import ERROR, UNREPLAYABLE
from harness_retro.hooks.replay.results import Result


def tally(results: list[Result]) -> str:
    failed, passed = sum(result.fails for result in results), sum(result.is_as_expected for result in results)
    left_out = sum(result.is_left_out for result in results)
    known = len(results) - failed - passed - left_out
    ending = f"{failed} failed" + f", {left_out} left out" * bool(left_out)
    return f"{counted(len(results), 'case')}: {passed} as expected, {known} known to differ, {ending}"


def terminal_lines(results: list[Result], left_out: list[str]) -> Iterator[str]:
    """`left_out` are the places whose hooks and permission rules could not be read."""
    for result in results:
        if result.is_left_out:
            yield from (f"{result.id}  left out as {UNREPLAYABLE}: {result.faults[0]}", "")
        elif not result.is_as_expected:
            mark = "FAILED" if result.fails else f"known ({one_line(result.known or '')})"
            yield from (f"{result.id}  {mark}", *(f"  {line}" for line in _details(result)), "")
        elif result.known:
            yield from (f"{result.id}  now passes; remove its 'known' ({one_line(result.known)}) from the label", "")
    remarks = [line for result in results if result.is_as_expected for line in result.faults]
    yield from (f"note: {line}" for line in dict.fromkeys(remarks))
    yield from (f"left out: {one_line(place)}" for place in left_out)
    yield tally(results)


def _details(result: Result) -> list[str]:
    fields = [
        ("hook", result.hook or "not named"),
        ("call", str(result.call)),
        ("expected", result.expected),
        ("got", result.got),
        ("why", result.why),
        *(("today", line) for line in result.said + result.faults),
    ]
    return [f"{name:<9} {one_line(value)}" for name, value in fields]


def junit_xml(results: list[Result]) -> bytes:
    suite = ElementTree.Element("testsuite", name="hook corpus", tests=str(len(results)))
    for result in results:
        case = ElementTree.SubElement(suite, "testcase", classname=_text(result.hook or "hooks"), name=_text(result.id))
        if not result.is_as_expected:
            tag = "skipped" if not result.fails else "error" if result.got in (ERROR, UNREPLAYABLE) else "failure"
            message = f"expected {result.expected}, got {result.got}" + (
                f"; known: {result.known}" * bool(result.known)
            )
            ElementTree.SubElement(case, tag, message=_text(message)).text = "\n".join(map(_text, _details(result)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def _text(value: str) -> str:
    """XML cannot hold control characters or lone surrogates, even escaped."""
    return "".join(character if character.isprintable() else " " for character in value)
