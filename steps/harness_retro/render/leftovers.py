"""The table of leftovers, and what kept a repository out of it."""

from collections.abc import Iterator

from harness_retro.core import paths
from harness_retro.language.translation import Language
from harness_retro.render import markdown
from harness_retro.repos.checklist import Leftover
from harness_retro.repos.search import Leftovers


def leftovers_table(found: Leftovers, language: Language, limit: int | None = None) -> str:
    items, repos = found.leftovers, found.repos
    if not items:
        return language.phrase("leftovers.none" if repos else "leftovers.not_measured")
    columns = ["repo"] * (len(repos) > 1) + ["kind", "item", "why", "hint"]
    rows = [_cells(item, language)[-len(columns) :] for item in items[:limit]]
    totals = ", ".join(
        f"{language.phrase(f'leftover-kinds.{kind}')}: {count}" for kind, count in found.totals.items() if count
    )
    where = (
        language.phrase("leftovers.run_in", repo=markdown.code(repos[0]))
        if len(repos) == 1
        else language.phrase("leftovers.run")
    )
    return markdown.paragraphs(
        f"{language.phrase('leftovers.total', count=len(items), totals=totals)} {where}",
        markdown.table([language.phrase(f"leftovers.{column}") for column in columns], rows),
        language.phrase("leftovers.more", count=len(items) - len(rows)) if len(rows) < len(items) else None,
        language.phrase("leftovers.last_fetch") if _has_unfetched_remote_branch(found) else None,
    )


def _has_unfetched_remote_branch(found: Leftovers) -> bool:
    failed = {gap.repo for gap in found.unmeasured if gap.reason == "fetch-failed"}
    repos = {item.repo for item in found.leftovers if item.kind == "remote-branch"}
    return bool(repos & failed if found.fetched else repos)


def _cells(leftover: Leftover, language: Language) -> list[str]:
    repo, item, hint = (
        markdown.code(text.removeprefix(f"{leftover.repo}/"), in_table=True)
        for text in (paths.file_name(leftover.repo), leftover.item, leftover.hint)
    )
    return [
        repo,
        language.phrase(f"leftover-kinds.{leftover.kind}"),
        item,
        language.phrase(f"leftover-whys.{leftover.why}"),
        hint,
    ]


def leftovers_gaps(found: Leftovers, language: Language) -> Iterator[str]:
    for gap in found.unmeasured:
        yield language.phrase(
            f"leftover-gaps.{gap.reason}", repo=markdown.code(gap.repo), detail=markdown.text(gap.detail or "")
        )
    if found.repos and not found.fetched:
        yield language.phrase("leftover-gaps.not-fetched")
