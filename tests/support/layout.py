"""Finds text on a page that is cut off, sticks out of its box, lies on other text, or is a number broken in two."""

_FAULTS = r"""() => {
  const faults = [], lines = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    const parent = node.parentElement, text = node.data.trim().slice(0, 60);
    if (!text || parent.closest("script, select") || !parent.checkVisibility()) continue;
    const range = document.createRange();
    const boxesOf = (start, end) => {
      range.setStart(node, start);
      range.setEnd(node, end);
      return [...range.getClientRects()].filter((it) => it.width > 0);
    };
    // Spaces may hang past the end of a line.
    const parts = node.data.length < 2000 ? node.data.matchAll(/\S+/g) : [];
    const boxes = [...parts].flatMap((word) => boxesOf(word.index, word.index + word[0].length));
    for (const holder of [parent.closest("td, th"), parent.closest(".wide"), parent.closest(".card"), document.body]) {
      const edge = holder?.getBoundingClientRect();
      if (edge && boxes.some((it) => it.left < edge.left - 1 || it.right > edge.right + 1)) faults.push(`cut: ${text}`);
    }
    if (parent.closest("td, .value, .ticks") && /^[\d\s.,$%]+$/.test(text)) {
      if (new Set(boxes.map((it) => Math.round(it.top))).size > 1) faults.push(`broken: ${text}`);
    }
    lines.push(...boxes.map((box) => ({ box, node, text })));
  }
  lines.sort((one, other) => one.box.top - other.box.top);
  lines.forEach((one, place) => {
    for (let next = place + 1; next < lines.length && lines[next].box.top < one.box.bottom - 3; next++) {
      const other = lines[next];
      const shared = Math.min(one.box.right, other.box.right) - Math.max(one.box.left, other.box.left);
      if (other.node !== one.node && shared > 1) faults.push(`overlap: ${one.text} / ${other.text}`);
    }
  });
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  return [...new Set(faults)];
}"""


def open_everything(page):
    page.evaluate("document.querySelectorAll('details').forEach((it) => (it.open = true))")
    settle(page)


def settle(page):
    """The page learns of an opened part or a new size only by the next frame."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")


def layout_faults(page):
    return page.evaluate(_FAULTS)
