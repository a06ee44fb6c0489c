"""Before Python 3.11.5, which Debian 12 has not reached, `(?:…)*+` may match too much or crash. `(?>…)*+` is sound."""

import ast
import re

from tests.support.world import CHECKOUT

TOKEN = re.compile(r"\\.|\[\^?(?:\\.|[^\]\\])+\]|\(\?>|\(|\)(?:[*+?]|\{[\d,]+\})\+|\)")


def is_sound(pattern):
    openings = []
    for token in TOKEN.findall(pattern):
        if token[0] == "(":
            openings.append(token)
        elif token[0] == ")" and (openings.pop() if openings else "") != "(?>" and token != ")":
            return False
    return True


def strings_in(node):
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value for part in node.values if isinstance(part, ast.Constant))
    elif isinstance(node, ast.Constant):
        yield str(node.value)
    else:
        for child in ast.iter_child_nodes(node):
            yield from strings_in(child)


def test_every_possessive_group_is_atomic():
    assert is_sound(r"(?>a(?:b)?[(]\)c)*+")
    assert not is_sound(r"(?>a(?:b){1,4}+c)*+")
    texts = [text for path in (CHECKOUT / "steps").rglob("*.py") for text in strings_in(ast.parse(path.read_bytes()))]
    texts += (CHECKOUT / "pipeline.yaml").read_text("utf-8").splitlines()
    assert [text for text in texts if not is_sound(text)] == []
