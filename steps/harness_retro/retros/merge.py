"""Brings a fresh rendering into a draft without touching a word that a person wrote."""

import hashlib
from collections import defaultdict
from itertools import groupby

from msgspec import Struct, field

from harness_retro.retros import outline
from harness_retro.retros.document import SCHEMA, Document, Span, parse
from harness_retro.retros.outline import BacklogItem, Section
from harness_retro.retros.renumbering import numbered_as, with_new_numbers

_EDITED = "edited"


class Merged(Struct):
    text: str
    warnings: list[str] = field(default_factory=list)


def is_edited(document: Document) -> bool:
    return (document.stamp() or {}).get("prose") != _digest(document)


def if_edited(document: Document | None) -> Document:
    """Empty for a draft that nobody edited. That is about to be replaced whole, so what it holds must not count."""
    return document if document and is_edited(document) else parse("")


def deleted_findings(document: Document) -> set[str]:
    """Also the numbers of carried items, which have no heading here."""
    present = {finding.id for finding in outline.findings(document)}.union(outline.renumbered(document))
    return delivered_numbers(document) - present


def delivered_numbers(document: Document) -> set[str]:
    """Those that a run has written into the draft, as opposed to a person."""
    return outline.ids_in(" ".join(_delivered(document)))


def merge(existing: Document | None, fresh: Document, lang: str, lapsed_note: str) -> Merged:
    """A draft that nobody edited is replaced whole. Any other gets fresh blocks, and each new part once."""
    offered = _parts(fresh)
    if existing is None or not existing.text.strip() or not is_edited(existing):
        return Merged(_stamped(fresh, lang, offered, _digest(fresh)))
    if not existing.blocks and not existing.stamps and not _titles(existing) & _titles(fresh):
        # Notes made before the first run: the draft goes below them.
        return Merged(_stamped(parse(f"{existing.text.rstrip()}\n\n{fresh.text}"), lang, offered, _EDITED))

    stamp, fresh, warnings = existing.stamp(), numbered_as(existing, fresh), []
    # A number that the owner has taken off a finding is no deleted one.
    offered, delivered = _parts(fresh), _delivered(existing).difference(outline.renumbered(existing))
    existing = with_new_numbers(existing, fresh, _delivered(existing))
    merged = _refreshed(existing, fresh, lapsed_note)
    known = delivered.union(_parts(existing))
    absent = [part for part in offered if part not in known]
    if stamp:
        merged = _with_parts(merged, fresh, set(absent))
        for number in _taken_by_hand(existing, fresh, delivered):
            offered.remove(number)
            warnings.append(
                f"an earlier retro's {number} is not carried over, since an item of yours has that number here; "
                "give yours a new one and run again, or copy that item in if they belong together"
            )
    elif findings := [part for part in absent if part.startswith("RT-")]:
        # Without the stamp, a new finding cannot be told from one that the owner deleted.
        warnings.append(f"{', '.join(findings)} taken as deleted by you; move the draft away to get a full one")
    if lost := [name for name, _ in fresh.blocks if not name.startswith("rt-") and not merged.block(name)]:
        warnings.append(f"no markers for {', '.join(lost)}, so those parts were not refreshed")
    written_in = (stamp or {}).get("lang", lang)
    if written_in != lang:
        warnings.append(f"it was edited in '{written_in}', so only its generated blocks are in '{lang}'")
    return Merged(_stamped(merged, written_in, [*delivered, *offered], _EDITED), warnings)


def _parts(document: Document) -> list[str]:
    """The ids of the findings and backlog items. Each is written once, outside the blocks, and then left to people."""
    findings = [finding.id for finding in outline.findings(document)]
    return list(dict.fromkeys([*findings, *map(_part_of, outline.backlog(document))]))


def _taken_by_hand(existing: Document, fresh: Document, delivered: set[str]) -> list[str]:
    """The carried numbers that the owner gave to something else before the earlier retro was merged in."""
    typed, carried = _texts_by_number(existing), _texts_by_number(fresh)
    raised = {finding.id for finding in outline.findings(fresh)}
    return [
        number
        for number in sorted((typed.keys() & carried.keys()) - delivered - raised, key=outline.number_of)
        if not any(outline.is_rewording(ours, theirs) for ours in typed[number] for theirs in carried[number])
    ]


def _texts_by_number(document: Document) -> dict[str, list[str]]:
    texts = defaultdict(list)
    for item in outline.backlog(document):
        if item.id:
            texts[item.id].append(item.text)
    return texts


def _part_of(item: BacklogItem) -> str:
    return item.id or hashlib.sha256(item.text.encode(errors="replace")).hexdigest()[:6]


def _delivered(document: Document) -> set[str]:
    """The parts that earlier runs wrote. One that is no longer there was deleted by the owner, and stays away."""
    return set(filter(None, (document.stamp() or {}).get("delivered", "").split(",")))


def _titles(document: Document) -> set[str]:
    return {section.name for section in outline.sections(document) if section.level > 1}


def _digest(document: Document) -> str:
    words = "\n".join(filter(None, map(str.rstrip, document.outside_blocks())))
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:16]


def _stamped(document: Document, lang: str, delivered: list[str], prose: str) -> str:
    """The stamp records what has been written into the draft. It stands in a block, which a rerun may change."""
    if not document.blocks:
        document = parse(f"{document.text.rstrip()}\n\n<!-- retro:state -->\n<!-- /retro:state -->\n")
        prose = prose if prose == _EDITED else _digest(document)
    parts = ",".join(sorted(set(delivered), key=lambda part: (len(part), part)))
    lines = list(document.lines)
    lines.insert(
        document.blocks[0][1].start + 1,
        f"<!-- retro-draft schema={SCHEMA} lang={lang} delivered={parts} prose={prose} -->",
    )
    return "\n".join(lines)


def _refreshed(existing: Document, fresh: Document, lapsed_note: str) -> Document:
    """With the blocks' fresh content, and with no stamp."""
    contents = {name: fresh.lines[span.start + 1 : span.end - 1] for name, span in reversed(fresh.blocks)}
    keyed = [finding for finding in reversed(outline.findings(existing)) if finding.key]
    finding_at = {line: finding.id.lower() for finding in keyed for line in range(finding.start, finding.end)}
    pieces = [[line] for line in existing.lines]
    for number in existing.stamps:
        pieces[number] = []
    for name, span in existing.blocks:
        if name.startswith("rt-"):
            # A block goes by its heading: the owner may have copied or moved its markers.
            content = contents.get(finding_at.get(span.start, name), [lapsed_note])
        elif name in contents:
            content = contents[name]
        else:
            continue
        for number in range(span.start + 1, span.end - 1):
            pieces[number] = []
        pieces[span.start] += content
    return parse("\n".join(line for piece in pieces for line in piece))


def _with_parts(document: Document, fresh: Document, parts: set[str]) -> Document:
    """Adds a section's new parts all at once, so that the work does not grow with their square."""
    findings = [finding for finding in outline.findings(fresh) if finding.id in parts]
    in_findings = {line for finding in findings for line in range(finding.start, finding.end)}
    items = [item for item in outline.backlog(fresh) if _part_of(item) in parts and item.start not in in_findings]
    homes = outline.section_by_line(fresh)
    for anchor, spans in (("findings", findings), ("backlog", items)):
        for home, neighbours in groupby(spans, lambda span: homes[span.start]):
            texts = (_text_of(fresh, span) for span in neighbours)
            added = ("\n" if anchor == "backlog" else "\n\n").join(texts)
            document = _with_text(document, added, home, anchor)
    return document


def _text_of(document: Document, span: Span) -> str:
    return "\n".join(document.lines[span.start : span.end]).rstrip()


def _with_text(document: Document, added: str, home: Section | None, anchor: str) -> Document:
    """Adds the text at the end of its section, found by its title or else its block; failing both, at the end."""
    section = next((section for section in outline.sections(document) if home and section.name == home.name), None)
    if section is None and (block := document.block(anchor)):
        section = outline.section_by_line(document)[block.start]
    end = section.end if section else len(document.lines)
    while end > 0 and not document.lines[end - 1].strip():
        end -= 1
    joins_list = anchor == "backlog" and any(item.end == end for item in outline.backlog(document))
    before = [] if joins_list else [""]
    after = [""] if end == len(document.lines) or document.lines[end].strip() else []
    return parse("\n".join([*document.lines[:end], *before, added, *after, *document.lines[end:]]))
