import json
import random

from harness_retro.patches.json_rewrite import rewritten


def invented(chance, depth=3):
    kind = chance.choice(["leaf", "list", "object"]) if depth else "leaf"
    if kind == "leaf":
        return chance.choice([None, 2, 3, "", 'a "b", c: ]', "я"])
    if kind == "list":
        return [invented(chance, depth - 1) for _ in range(chance.randrange(4))]
    return {key: invented(chance, depth - 1) for key in chance.sample("abcd", chance.randrange(4))}


def in_any_order(value):
    if isinstance(value, list):
        return sorted(map(in_any_order, value), key=repr)
    return {key: in_any_order(value[key]) for key in sorted(value)} if isinstance(value, dict) else value


def test_any_text_gets_any_value():
    chance = random.Random(1)
    for _ in range(500):
        text, wanted = json.dumps(invented(chance), indent=chance.choice([None, 2, "\t"])), invented(chance)
        assert in_any_order(json.loads(rewritten(text, wanted))) == in_any_order(wanted), text


def test_what_stays_keeps_its_layout():
    text = '{"a":  [1.50,2], "b": [{"c":1,  "d": 2}]}'
    assert rewritten(text, {"a": [1.5, 2], "b": [{"c": 1, "d": 3}]}) == text.replace('"d": 2', '"d": 3')
