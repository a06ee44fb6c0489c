"""What an owner repeats in Russian is found, and their everyday steering is not."""

import re

import pytest

from harness_retro.core import yaml_file
from tests.support.world import CHECKOUT, write

WORDS = CHECKOUT / "steps" / "harness_retro" / "language" / "words"
TASKS = [
    "Нужна корзина для гостей.",
    "Покажи остатки на складе.",
    "Письмо с чеком приходит без логотипа.",
    "Нужен поиск по артикулу.",
    "Выгрузи заказы в CSV.",
]


def titles_after(world, prompts, first=0, command="npm install"):
    """By key. Each prompt ends a session of its own."""
    for n, prompt in enumerate(prompts, first):
        session = world.session(f"s{n}", start=f"2026-11-{n + 2:02}T10:00")
        session.prompt(TASKS[n])
        session.call("Bash", {"command": command})
        session.reply("Готово.")
        session.prompt(prompt)
    world.run("--lang", "ru").ok()
    headings = re.findall(r"^### RT-\d+\W+(.*?) <!-- key: (\S+) -->", world.draft.read_text(), re.MULTILINE)
    return {key: title for title, key in headings}


REQUESTS = {
    "bump": [
        "подними версию и обнови доки",
        "Отлично, теперь подними версию и обнови доки",
        "не забудь поднять версию",
    ],
    "create-review": ["сделай ревью", "ок, сделай ревью", "Теперь сделай ревью, пожалуйста"],
    "delete-branch": ["удали старые ветки", "заодно удали старые ветки", "Почисти ветку после себя"],
}


@pytest.mark.parametrize("subject", REQUESTS)
def test_a_request_is_found_the_third_time_in_any_of_its_forms(world, subject):
    wordings = REQUESTS[subject]
    assert titles_after(world, wordings[:2]) == {}
    [(key, title)] = titles_after(world, wordings[2:], first=2).items()
    assert key == f"repeated-request/{subject}"
    assert title == f"Вы раз за разом просите: «{wordings[0]}»"
    assert "3 раза в 3 сессиях" in world.draft.read_text()


def test_a_request_in_two_languages_is_one_request(world):
    prompts = ["удали старые ветки", "delete the old branches", "убери ветку"]
    assert list(titles_after(world, prompts)) == ["repeated-request/delete-branch"]


@pytest.mark.parametrize(
    ("command", "rule", "opening", "quoted"),
    [
        ("make setup", "repeated-correction/", "Вы раз за разом ", "pnpm, а не npm"),
        ("npm install", "broken-rule/", "Правило часто ", "Всегда используй pnpm вместо npm"),
    ],
)
def test_a_correction_is_found_with_the_line_that_already_says_so(world, command, rule, opening, quoted):
    write(world.harness / "CLAUDE.md", "# Магазин\n\nВсегда используй pnpm вместо npm.\n")
    prompts = [
        "Нет, используй pnpm, а не npm",
        "я же просил использовать pnpm, а не npm",
        "опять npm! используй pnpm, а не npm",
    ]
    [(key, title)] = titles_after(world, prompts, command=command).items()
    assert key.startswith(rule)
    assert title.startswith(opening)
    assert all(part in world.draft.read_text() for part in ("pnpm, а не npm", "`CLAUDE.md:3`"))
    assert quoted in title


@pytest.mark.parametrize(
    "prompt",
    [
        "да",
        "продолжай",
        "да, давай дальше",
        "закоммить и запушь",
        "спасибо, всё отлично работает",
        "нет, не так, попробуй ещё раз",
        "исправь ошибку",
        "реализуй план",
    ],
)
def test_everyday_steering_is_no_finding(world, prompt):
    assert titles_after(world, [prompt] * 5) == {}


def test_the_chain_up_to_a_pull_request_is_a_request_from_the_fifth_session(world):
    assert list(titles_after(world, ["Сделай коммит и открой PR"] * 5)) == ["repeated-request/commit-pr"]


def test_each_russian_step_is_one_of_the_english_steps():
    def names(lang):
        steps = yaml_file.load(WORDS / f"{lang}.yaml")["findings"]["words"]["steps"][lang]
        return {step.partition("|")[0] for step in steps}

    assert names("ru") <= names("en")
