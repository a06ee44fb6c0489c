import base64
import json
import random
import re
import uuid

import pytest

from harness_retro.redaction.contexts import CONTEXTS
from harness_retro.redaction.redactor import Redactor
from tests.support.secret_samples import BODY, IN_A_SENTENCE, TOLD_BY_CONTEXT, VENDORS
from tests.support.world import ALLOW, fake_hex, fake_secret

redact = Redactor()
HEX, WORD = fake_hex(), fake_secret(11)


@pytest.mark.parametrize("secret", [HEX, WORD, "correct-horse", str(uuid.UUID(fake_hex(32)))])
@pytest.mark.parametrize("text", TOLD_BY_CONTEXT)
def test_a_secret_is_told_by_what_stands_before_it(text, secret):
    result = redact(text.format(secret))
    assert secret not in result
    assert "<redacted>" in result
    assert redact(result) == result


@pytest.mark.parametrize("text", IN_A_SENTENCE)
def test_a_hexadecimal_token_in_a_sentence(text):
    assert redact(text.format(HEX)) == text.format("<redacted>")


@pytest.mark.parametrize("joint", ["", "_", ".", "-", "--", " "])
@pytest.mark.parametrize("form", ["{}={}", "{}: {}", "{} {}", "{} is {}", "<{0}>{1}</{0}>", "'{}', '{}'"])
def test_the_quick_hints_let_through_all_that_the_patterns_match(joint, form):
    """The names are taken from the patterns' own text, so one that is added there is covered here."""
    names = {name for context in CONTEXTS for name in re.findall(r"[^\W\d_]{2,}", context.compiled().pattern)}
    for text in (form.format(f"app{joint}{name}", HEX) for name in names):
        for context in CONTEXTS:
            assert any(hint in text.lower() for hint in context.hints) or not context.compiled().search(text), text


@pytest.mark.parametrize("word", ["hunter", "it-is", "the.end", "in;side", "flagship", "дракон"])
def test_a_plain_word_in_a_sentence_is_still_a_password(word):
    assert redact(f"password: {word} should do") == "password: <redacted> should do"


@pytest.mark.parametrize("text", ["password={}", "password: '{} x'", "mysql -p{}", "https://me:{}@example.com"])
def test_a_common_word_is_a_password_where_no_sentence_could_stand(text):
    assert "never" not in redact(text.format("never"))


@pytest.mark.parametrize("text", ["token: in API_KEY2: {}", "token: the password: {}", "--token or --password2 {}"])
def test_a_secret_after_prose_keeps_its_own_context(text):
    assert "hunter" not in redact(text.format("hunter"))


def test_only_the_value_is_replaced():
    assert redact(f"A_TOKEN={WORD} b --password 'two words' c") == "A_TOKEN=<redacted> b --password '<redacted>' c"


@pytest.mark.parametrize(("prefix", "length"), VENDORS)
@pytest.mark.parametrize("around", ["use {} now", '"x\\n{}"', "({})", "a/{}"])
def test_vendor_tokens(prefix, length, around):
    assert redact(around.format(prefix + BODY[:length])) == around.format("<redacted>")


def test_aws_keys_json_web_tokens_webhooks_and_keys_of_no_known_make():
    claims = (
        base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=")
        for part in ({"alg": "HS256"}, {"sub": 1})
    )
    for secret in (
        "AKIA" + BODY[:16].upper(),
        ".".join([*claims, BODY[:43]]),
        fake_secret(48),
        f"{fake_secret(19)}/{fake_secret(20, seed=1)}",
    ):
        assert redact(f"here {secret} there") == "here <redacted> there"
    assert (
        redact(f"https://hooks.slack.com/services/T0/B0/{BODY[:24]}") == "https://hooks.slack.com/services/<redacted>"
    )


@pytest.mark.parametrize("kind", ["", "RSA ", "OPENSSH "])
def test_private_keys_whole_or_cut_short(kind):
    first, last = (f"-----{edge} {kind}PRIVATE KEY-----" for edge in ("BEGIN", "END"))
    assert redact(f"a\n{first}\n{BODY}\n{last}\nb") == "a\n<redacted>\nb"
    assert redact(f"a\n{first}\n{BODY}") == "a\n<redacted>"


@pytest.mark.parametrize(
    "text",
    [
        f"git show {HEX}",
        f"commit {fake_hex(64)} and {HEX[:7]}",
        str(uuid.UUID(fake_hex(32))),
        "/home/me/.claude/projects/-Users-me-Work-devenv-cli-experiments-2/memory/MEMORY.md",
        r"C:\Users\me\AppData\Local\Temp\claude\D--oh-my-posh",
        "src/main/java/com/example/AbstractSingletonProxyFactoryBean2Test.java",
        "cat src/auth/token.py:12: and docs/task-management-system-overview.md",
        "max_tokens=4096 input_tokens: 12 tokenizer=bert TOKENIZER=bert",
        'tool --token-file ./t --password-stdin --token $GITEA_TOKEN --token "${TOKEN}"',
        "token = get_token(request)",
        "password = os.environ['PASSWORD']",
        "def login(password: str, token: None)",
        "MSYS_NO_PATHCONV=1 PYTHON_PATH=lib PWD=/home/me/x",
        f"the token fix is in commit {HEX}, and the password check in {HEX[:9]}",
        "grep -rn 'secret=' src/ --include='*.py'; grep -n \"password:\" a.py; grep -r token: src/",
        'grep -r "-----BEGIN RSA ' + 'PRIVATE KEY-----" . && git push',
        "find src/login -path x; find /var/lib/mysql -print; pytest tests/login -p no:cacheprovider",
        "date -u +%H:%M && curl http://localhost",
        'fields = ["token", "user"]  # authorization, then the rest',
        "the token is stale, so the password reset fails",
        "git clone git@example.com:me/repo.git && curl http://localhost:8080/@scope/pkg",
        "mkdir -p build && docker run -p 80:80 -u 1000:1000 app",
        "почему мне нужно это каждый раз подтверждать?",
        "use --token flag instead",
        "token: it should never be printed, see RT-21",
        "Drop the `--password option`. Pass --api-key as a variable, or use the --token flag.",
        "**Secret:** The hook prints it\n- credentials: don’t log them\n- Authorization: not required",
        "токен: не передавай его в команде",
        "the token: it is $GITEA_TOKEN2",
    ],
)
def test_hashes_ids_paths_and_references_stay_readable(text):
    assert redact(text) == text


def test_a_tool_input_is_redacted_by_key_and_at_any_depth():
    value = {"env": [{"password": "plain words", "n": 1}], "command": f"x --token {HEX}", "token_file": "t"}
    expected = {"env": [{"password": "<redacted>", "n": 1}], "command": "x --token <redacted>", "token_file": "t"}
    assert redact.value(value) == expected
    assert redact.value({"name": "DB_PASSWORD", "value": "words"})["value"] == "<redacted>"


def test_a_token_in_a_prompt_is_redacted_in_the_candidates(world):
    world.session().prompt(f"нет, надо tea login add --token {HEX}")
    assert world.candidates()[0]["text"] == "нет, надо tea login add --token <redacted>"


def test_the_owners_own_pattern_adds_to_the_built_in_ones(world):
    world.settings("secrets: {patterns: ['ACME-\\d+', 'pin (?P<secret>\\d{4})']}")
    world.session().prompt(f"no, ACME-42, pin 1234, --token {HEX}")
    assert world.candidates()[0]["text"] == "no, <redacted>, pin <redacted>, --token <redacted>"


def test_no_part_of_a_secret_reaches_any_file_wherever_the_cuts_fall(world):
    secret, chance, session = "ghp_" + fake_secret(36), random.Random(1), world.session()
    for _ in range(40):
        text = f"no {'x' * chance.randrange(140, 300)} {secret} {'y' * chance.randrange(150, 200)}"
        session.reply(text)
        session.call("Bash", {"command": text})
        session.prompt(text)
        session.denied("Bash", {"command": text}, feedback=text)
    session.typed_skill("role", secret)
    session.call("Agent", {"model": secret})
    session.call("Skill", {"skill": secret})
    session.refused_by_classifier("Bash", {}, f"[{secret}]")
    session.blocked("Write", {"content": secret, secret: 1}, "guard.sh", f"BLOCKED {'z' * 3980} {secret}")

    stopped = world.run()
    world.label(ALLOW)
    finished = world.run().ok()

    written = [path.read_bytes().decode(errors="replace") for path in world.harness.rglob("*") if path.is_file()]
    everything = "".join([*written, stopped.out, stopped.err, finished.out, finished.err])
    assert "<redacted>" in world.draft.read_text()
    assert not any(secret[start : start + 8] in everything for start in range(len(secret) - 7))
