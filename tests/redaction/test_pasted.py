"""The ways in which people paste a secret, and the phrases that only look like them."""

import base64
import random
import string

import pytest

from harness_retro.redaction.redactor import Redactor
from tests.support.secret_samples import HARMLESS, PASTED
from tests.support.world import fake_hex, fake_secret

redact = Redactor()
WORD = fake_secret(7, string.ascii_lowercase).title()
RANDOM = f"{fake_secret(9)}4{fake_secret(9, seed=1)}"
SECRETS = [
    RANDOM,
    fake_hex(32),
    base64.b64encode(random.Random(1).randbytes(16)).decode(),
    f"{WORD}2024!",
    f"{WORD}4&dor#{fake_secret(3)}",
    f"p@{fake_secret(5)}$9",
    f"{WORD.lower()}42",
]


@pytest.mark.parametrize("text", PASTED)
def test_no_part_of_a_pasted_secret_is_left(text):
    for secret in SECRETS:
        result = redact(text.format(secret))
        assert [part for start in range(len(secret) - 3) if (part := secret[start : start + 4]) in result] == [], result
        assert redact(result) == result


@pytest.mark.parametrize("text", HARMLESS)
def test_a_look_alike_keeps_every_word(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "I changed the password to {}, try again.",
        "the credentials are admin:{}",
        "| user | password | role |\n|---|---|---|\n| bob2024 | `{}` | owner1234 |\n\nbuild2024",
        "name,token\nci-runner-7,{}\n",
        "echo {} | npx wrangler secret put API_TOKEN",
        "here is the new token:\n```\n{}\n```\nThanks",
        "kubectl create secret generic db --from-literal=user=me --from-literal=root={}",
        'smtp.login("me2024@example.com", "{}")',
        'let password = String::from("{}");',
        "SORT_KEY={}",
    ],
)
def test_only_the_secret_is_replaced(text):
    assert redact(text.format(RANDOM)) == text.format("<redacted>")


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("the password is {}.", "salt&pepper"),
        ("the password is {}.", "84920175"),
        ("the password is {}.", "Qw(rty)123"),
        ("the password is {}.", "purple-horse-battery"),
        ("the password is {}.", fake_secret(14, string.ascii_letters)),
        ('the password is "{}".', "my plain words"),
        ("password: {}", "salt&pepper=2"),
        ("password: {}", "MySecretPassword"),
        ("JWT_SECRET={}", "super-secret"),
        ("PASSWORD_TEXT={}", "Winter2024"),
        ("user: me, password: {},\n", "swordfish"),
        ("STRIPE_KEY={}", fake_secret(24, string.ascii_lowercase)),
        ("passphrase: {}\nuser: me", "purple horse battery staple"),
    ],
)
def test_passwords_that_people_make_up(text, secret):
    assert redact(text.format(secret)) == text.format("<redacted>")


def test_only_the_line_with_a_secret_loses_its_colours():
    green, plain = "\x1b[32m", "\x1b[0m"
    text = f"{green}ok{plain}\n{green}API_TOKEN{plain}={RANDOM}"
    assert redact(text) == f"{green}ok{plain}\nAPI_TOKEN=<redacted>"
    assert Redactor([r"ACME-\d+"])(f"{green}ACME{plain}-42") == "<redacted>"


def test_a_key_of_a_tool_input_is_judged_like_a_variable():
    value = {"SORT_KEY": "created_at", "STRIPE_KEY": RANDOM, "CACHE_KEY": RANDOM}
    assert redact.value(value) == {"SORT_KEY": "created_at", "STRIPE_KEY": "<redacted>", "CACHE_KEY": "<redacted>"}
