"""Step: adds the period's hook blocks to its export."""

from harness_retro.core.errors import BadInputError
from harness_retro.core.files import read_record
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.hooks.corpus import refuse_reused_ids
from harness_retro.hooks.export import Row, append_rows, new_rows, read_export, read_exports, segment_of, with_scopes
from harness_retro.hooks.fixtures import join_fixtures
from harness_retro.hooks.replay.inputs import setup_for
from harness_retro.hooks.replay.selection import suspects
from harness_retro.repos.layout import Layout
from harness_retro.transcripts.events import read_blocks


def run(step: Step) -> str:
    path, layout = step.paths["export"], read_record(step.paths["layout"], Layout)
    blocks = read_blocks(step.paths["events"])
    rows = read_export(path) if path.exists() else []
    if new := new_rows(segment_of(path), rows, blocks, step.project.path, layout):
        # Checked before the export is written, so that labels which do not fit it change no kept file.
        others = read_exports(other for other in step.matches["exports"] if other != path)
        fixtures = join_fixtures(others | {path: rows + new})
        refuse_reused_ids(step.paths["corpus"], fixtures, path, new)
        append_rows(path, _with_their_hooks(new, step))
    return f"{counted(len(rows + new), 'block')}, {len(new)} new" if rows or new else "no blocks"


def _with_their_hooks(rows: list[Row], step: Step) -> list[Row]:
    """Only the owner's machine knows where a hook is defined, and a CI must tell an absent hook from a dead one."""
    try:
        # Not the parameter, which would make the step stale whenever the harness is moved.
        handlers = setup_for(step, step.paths["harness_root"]).client.handlers
    except BadInputError:
        # The replay will meet the same fault, and explain it.
        return rows
    return [with_scopes(row, (handler.scope for handler in suspects(row, handlers))) for row in rows]
