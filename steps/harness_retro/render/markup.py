"""Markdown as HTML that can neither run nor load anything, and as plain text."""

import re
from collections.abc import Sequence
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup, escape

from harness_retro.core.text import one_line
from harness_retro.retros.boxes import box_in

_OPENS, _CLOSES = "<!--", "-->"
_ON_THE_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
# With a scheme or a leading slash it could name a script, a file or another machine.
_RELATIVE = re.compile(r"[^/:]+(?:[/?#]|$)")
_DAY = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_DIFF_LINES = {"+++ ": "file", "--- ": "file", "@@": "place", "+": "added", "-": "removed"}


def as_html(markdown: str, folder: str = "") -> Markup:
    """`folder` leads from the page to the Markdown's own file, for its relative links, and ends with a slash."""
    html = _MARKDOWN.render(markdown, {"folder": folder})
    return Markup(html.replace("<table>", '<div class="wide"><table>').replace("</table>", "</table></div>"))


def as_inline_html(markdown: str, folder: str = "") -> Markup:
    return Markup(_MARKDOWN.renderInline(markdown, {"folder": folder}))


def as_text(markdown: str) -> str:
    return one_line(as_inline_html(markdown).striptags())


def with_whole_days(text: str) -> Markup:
    """Plain text as HTML in which no line breaks inside a date."""
    return Markup(_DAY.sub(r"<time>\g<0></time>", str(escape(text))))


@lru_cache(maxsize=2)
def _last_close(text: str) -> int:
    """Remembered, or each of many comments that are never closed would search all the rest of the text."""
    return text.rfind(_CLOSES)


def _end_of_comment(text: str, start: int) -> int | None:
    if not text.startswith(_OPENS, start) or _last_close(text) < start + 2:
        return None
    return text.index(_CLOSES, start + 2) + len(_CLOSES)


def _skip_inline_comment(state: StateInline, _silent: bool) -> bool:
    if (end := _end_of_comment(state.src, state.pos)) is None or end > state.posMax:
        return False
    state.pos = end
    return True


def _skip_block_comment(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """For one that begins a line. It may hold blank lines, which would otherwise end a paragraph in its middle."""
    if (
        state.is_code_block(line)
        or (end := _end_of_comment(state.src, state.bMarks[line] + state.tShift[line])) is None
    ):
        return False
    last = next((it for it in range(line, end_line) if state.eMarks[it] >= end), None)
    is_followed = last is not None and bool(state.src[end : state.eMarks[last]].strip())
    if last is None or (last == line and is_followed):
        return False
    if not silent:
        # What follows it on its last line is read as the next block.
        state.bMarks[last], state.tShift[last], state.line = end, 0, last if is_followed else last + 1
    return True


def _mark_boxes(state: StateCore) -> None:
    """It runs before the items' own Markdown is read, and leaves a token that this is then added to."""
    for item, inline in zip(state.tokens, state.tokens[2:], strict=False):
        if item.type == "list_item_open" and inline.type == "inline" and (box := box_in(f"- {inline.content}")):
            inline.content = " " + "\n".join([box.text, *inline.content.split("\n")[1:]])
            inline.children = [Token("box", "input", 0, meta={"is_ticked": box.is_ticked})]


def _text(_renderer: RendererHTML, tokens: Sequence[Token], place: int, *_: object) -> str:
    return str(with_whole_days(tokens[place].content))


def _box(_renderer: RendererHTML, tokens: Sequence[Token], place: int, *_: object) -> str:
    return f'<input type="checkbox" disabled{" checked" * tokens[place].meta["is_ticked"]}>'


def _link(renderer: RendererHTML, tokens: Sequence[Token], place: int, options: OptionsDict, env: EnvType) -> str:
    link = tokens[place]
    if not _ON_THE_WEB.match(address := str(link.attrs["href"])) and not address.startswith("#"):
        link.attrs["href"] = env["folder"] + address
    link.attrs["rel"] = "noreferrer"
    return renderer.renderToken(tokens, place, options, env)


def _image(_renderer: RendererHTML, tokens: Sequence[Token], place: int, *_: object) -> str:
    """Shown as it was typed, since the page loads nothing."""
    return str(escape(f"![{tokens[place].content}]({tokens[place].attrs['src']})"))


def _highlighted(code: str, language: str, _options: str) -> str:
    """Empty leaves the code plain."""
    lines = code.removesuffix("\n").split("\n") if language == "diff" else []
    kinds = (next((kind for start, kind in _DIFF_LINES.items() if it.startswith(start)), "same") for it in lines)
    return "".join(f'<span class="{kind}">{escape(line)}\n</span>' for kind, line in zip(kinds, lines, strict=True))


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        """Any other link stays text."""
        return bool(_ON_THE_WEB.match(url) or _RELATIVE.match(url))


_MARKDOWN = _Parser("js-default", {"highlight": _highlighted})
_MARKDOWN.inline.ruler.before("autolink", "comment", _skip_inline_comment)
_MARKDOWN.block.ruler.before("table", "comment", _skip_block_comment, {"alt": ["paragraph", "blockquote"]})
_MARKDOWN.core.ruler.before("inline", "boxes", _mark_boxes)
_MARKDOWN.add_render_rule("text", _text)
_MARKDOWN.add_render_rule("box", _box)
_MARKDOWN.add_render_rule("link_open", _link)
_MARKDOWN.add_render_rule("image", _image)
