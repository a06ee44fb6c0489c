"""Runs the real pipeline over the invented story: a retro, some changes, and a second retro that stops for labels."""

import shlex
import sys
from pathlib import Path

from harness_retro.core.console import say
from harness_retro.core.errors import BUG, LabelsMissingError, explain
from harness_retro.core.files import write_bytes, write_json
from harness_retro.core.scratch import keep, scratch_folder
from harness_retro.demo.checkout import Checkout
from harness_retro.demo.enforcing import enforce_the_rule
from harness_retro.demo.shop import (
    import_the_conventions,
    name_the_test_command,
    start_shop,
    work_through_the_second_week,
)
from harness_retro.demo.story import BEGINNING, FIRST_WEEK, RETRO, SECOND_WEEK, Story
from harness_retro.demo.workshop import add_bump_command, stop_waiting_for_the_docs, write_harness
from harness_retro.engine import parameters
from harness_retro.engine.graph import EVERYTHING, Graph, load_graph
from harness_retro.engine.plan import Plan, make_plan
from harness_retro.engine.runner import run_retro
from harness_retro.engine.settings import Given
from harness_retro.hooks.export import read_export
from harness_retro.hooks.labels import labels_path
from harness_retro.retros import outline
from harness_retro.retros.document import read_document


def tour(graph: Graph, lang: str | None) -> int:
    chosen = {"lang": Given(lang, "the language", Path.cwd())} if lang is not None else {}
    for given in chosen.values():
        parameters.parse(graph.pipeline.params["lang"], given)
    with scratch_folder("harness-retro-demo-") as folder:
        if (exit_code := _tour_in(folder, graph, chosen)) == 0:
            keep(folder)
        return exit_code


def tour_for_doit(lang: str | None) -> None:
    """doit would answer an exception with a traceback."""
    try:
        exit_code = tour(load_graph(), lang)
    except Exception as error:
        exit_code, message = explain(error)
        say(message, sys.stderr)
    if exit_code:
        raise SystemExit(exit_code)


def _tour_in(folder: Path, graph: Graph, chosen: dict[str, Given]) -> int:
    shop, harness = Checkout(folder / "shop"), Checkout(folder / "harness")
    story = Story(shop.folder, folder / "claude")
    story.write()
    start_shop(shop, BEGINNING)
    write_harness(harness, BEGINNING)
    places = {"harness": harness.folder, "claude_dir": story.claude_dir}
    variables = {name: Given(str(path), name, folder) for name, path in places.items()} | chosen

    def retro(**more: str) -> tuple[Plan, str]:
        given = variables | {name: Given(text, name, folder) for name, text in more.items()}
        flags = [word for name, it in given.items() for word in (parameters.flag_of(name), it.text)]
        given["project"] = Given(str(story.project), "project", folder)
        command = shlex.join(["harness-retro", "run", str(story.project), *flags])
        return make_plan(graph, given, folder, own_home=folder / "home"), command

    say(f"An invented project, two weeks of its transcripts and a harness are in {folder}")
    say("\n1. The first week's retro.\n")
    plan, command = retro(name=SECOND_WEEK, since=FIRST_WEEK, until="2026-10-10")
    if exit_code := run_retro(plan, EVERYTHING, command):
        return exit_code
    draft = read_document(plan.path("draft"))
    by_rule = {key.partition("/")[0]: finding for key, finding in outline.ids_by_key(draft).items()}
    say(f"\n2. {by_rule['broken-rule']} is a rule that is often broken. The owner applies its patch, tries that on the")
    say("   week's calls, and sees the guard refuse one.\n")
    enforce_the_rule(harness, by_rule["broken-rule"], plan)
    mended = ", ".join(_mend_findings(plan, by_rule, shop, harness))
    say(f"3. The owner mends {mended} too, commits all that and ticks it off. A week later, the")
    say("   second retro stops, because the week's hook blocks have no labels yet.\n")
    work_through_the_second_week(shop)
    plan, command = retro(name=RETRO)
    if (exit_code := run_retro(plan, EVERYTHING, command)) != LabelsMissingError.exit_code:
        return exit_code or BUG
    say("\n4. Label the blocks and the corrections. The demo writes the labels for you:\n")
    for path in _write_labels(plan.with_params(since=SECOND_WEEK), story):
        say(f"   {path}")
    say("\n5. The same command replays the blocks against today's hooks, and judges the first retro's findings.\n")
    if exit_code := run_retro(plan, EVERYTHING, command):
        return exit_code
    say("\n6. To see the exchange behind an example, give its id to `show`. The demo has an event store of its own,")
    say("   so the commands in its report need this variable and flag too:\n")
    show = ["harness-retro", "show", next(iter(story.correction_labels)), "--claude-dir", str(story.claude_dir)]
    say(f"   HARNESS_RETRO_HOME={shlex.quote(str(folder / 'home'))} {shlex.join(show)}")
    return 0


def _mend_findings(plan: Plan, by_rule: dict[str, str], shop: Checkout, harness: Checkout) -> list[str]:
    """The rest but for the repeated correction, which the second retro then finds still open."""
    text, mended = read_document(plan.path("draft")).text, []
    for rule, mend, checkout in (
        ("repeated-request", add_bump_command, harness),
        ("failing-call", name_the_test_command, shop),
        ("slow-hook", stop_waiting_for_the_docs, harness),
        ("unloaded", import_the_conventions, shop),
    ):
        mend(checkout, by_rule[rule], SECOND_WEEK)
        mended.append(by_rule[rule])
    for finding in (*mended, by_rule["broken-rule"]):
        text = text.replace(f"- [ ] {finding} ", f"- [x] {finding} ")
    write_bytes(plan.path("draft"), text.encode())
    return sorted(mended, key=outline.number_of)


def _write_labels(plan: Plan, story: Story) -> list[Path]:
    export = plan.path("export")
    labels = {row.id: story.hook_labels[row.call_id].as_json() for row in read_export(export)}
    write_json(labels_path(export), {"sandbox": {"branch": "feat/discounts", "files": {}}, "labels": labels})
    write_json(plan.path("correction_labels"), {"labels": story.correction_labels})
    return [labels_path(export), plan.path("correction_labels")]
