"""Brings a fresh rendering into a draft without touching a word that a person wrote."""

import hashlib
from dataclasses import dataclass, field

from harness_retro.retros.document import SCHEMA, Document, Span, parse

_EDITED = "edited"


@dataclass
class Merged:
    text: str
    warnings: list[str] = field(default_factory=list)


def merge(existing: Document | None, fresh: Document, lang: str, lapsed_note: str) -> Merged:
    """A draft that nobody edited is replaced whole. In any other, blocks are refreshed and new findings added."""
    stamp = existing.stamp() if existing else None
    offered = [finding.id for finding in fresh.findings()]
    if existing is None or not existing.text.strip() or (stamp and stamp.get("prose") == _digest(existing)):
        return Merged(_stamped(fresh, lang, offered, is_edited=False))
    if not existing.blocks and not _titles(existing) & _titles(fresh):
        # Notes made before the first run: the draft goes below them.
        return Merged(_stamped(parse(f"{existing.text.rstrip()}\n\n{fresh.text}"), lang, offered, is_edited=True))

    present = {finding.id for finding in existing.findings()}
    # Without the stamp, a new finding cannot be told from one that the owner deleted.
    delivered = set(filter(None, stamp.get("findings", "").split(","))) if stamp else set(offered)
    merged = _refreshed(existing, fresh, lapsed_note)
    for finding_id in offered:
        if finding_id not in delivered | present:
            merged = _with_finding(merged, fresh, finding_id)

    written_in = stamp.get("lang", lang) if stamp else lang
    text = _stamped(merged, written_in, sorted(delivered | set(offered), key=lambda id_: (len(id_), id_)), True)
    result = Merged(text)
    if not stamp and (absent := [finding_id for finding_id in offered if finding_id not in present]):
        result.warnings.append(f"{', '.join(absent)} taken as deleted by you; move the draft away to get a full one")
    if lost := [name for name, _ in fresh.blocks if not name.startswith("rt-") and not merged.block(name)]:
        result.warnings.append(f"no markers for {', '.join(lost)}, so those parts were not refreshed")
    if written_in != lang:
        result.warnings.append(f"it was edited in '{written_in}', so only its generated blocks are in '{lang}'")
    return result


def _titles(document: Document) -> set[str]:
    return {heading.text for heading in document.headings() if heading.level > 1}


def _digest(document: Document) -> str:
    words = "\n".join(filter(None, map(str.rstrip, document.outside_blocks())))
    return hashlib.sha256(words.encode()).hexdigest()[:16]


def _stamped(document: Document, lang: str, findings: list[str], is_edited: bool) -> str:
    """The stamp stands inside the first block, so that it is ours to rewrite."""
    if not document.blocks:
        document = parse(f"{document.text.rstrip()}\n\n<!-- retro:state -->\n<!-- /retro:state -->\n")
    if not document.blocks:
        return document.text  # an unclosed code fence hides the end of the file
    prose = _EDITED if is_edited else _digest(document)
    stamp = f"<!-- retro-draft schema={SCHEMA} lang={lang} findings={','.join(findings)} prose={prose} -->"
    lines = list(document.lines)
    lines.insert(document.blocks[0][1].start + 1, stamp)
    return "\n".join(lines)


def _refreshed(existing: Document, fresh: Document, lapsed_note: str) -> Document:
    lines = list(existing.lines)
    for name, span in reversed(existing.blocks):
        if source := fresh.block(name):
            body = fresh.lines[source.start + 1 : source.end - 1]
        elif name.startswith("rt-"):
            body = [lapsed_note]
        else:
            body = [line for line in lines[span.start + 1 : span.end - 1] if "<!-- retro-draft " not in line]
        lines[span.start + 1 : span.end - 1] = body
    return parse("\n".join(lines))


def _with_finding(document: Document, fresh: Document, finding_id: str) -> Document:
    finding = next(finding for finding in fresh.findings() if finding.id == finding_id)
    items = [item for item in fresh.backlog() if item.id == finding_id and not finding.start < item.start < finding.end]
    document = _with_part(document, fresh, finding, "findings", ends_list=False)
    for item in items:
        document = _with_part(document, fresh, item, "backlog", ends_list=True)
    return document


def _with_part(document: Document, fresh: Document, part: Span, anchor: str, ends_list: bool) -> Document:
    """Adds the part at the end of its section, found by its title or else by its block; failing both, at the end."""
    home = fresh.section_at(part.start)
    section = next((heading for heading in document.headings() if home and heading.text == home.text), None)
    if section is None and (block := document.block(anchor)):
        section = document.section_at(block.start)
    end = section.end if section else len(document.lines)
    while end > 0 and not document.lines[end - 1].strip():
        end -= 1
    joins_list = ends_list and any(item.end == end for item in document.backlog())
    added = "\n".join(fresh.lines[part.start : part.end]).rstrip().split("\n")
    after = [""] if end == len(document.lines) or document.lines[end].strip() else []
    return parse(
        "\n".join([*document.lines[:end], *([] if joins_list else [""]), *added, *after, *document.lines[end:]])
    )
