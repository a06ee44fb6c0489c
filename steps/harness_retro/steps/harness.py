"""Step: reads what the client would load from the project, the harness and the user's own folder."""

from pathlib import Path

from harness_retro.core.files import write_record
from harness_retro.core.step import Step
from harness_retro.core.text import counted
from harness_retro.harness.disk import Folders
from harness_retro.harness.remembering import current_contents


def run(step: Step) -> str:
    folders = Folders(Path(step.project.path), step.harness, step.claude_dirs, step.paths["draft"].parent)
    memos = step.paths["harness_memo"], step.paths["history_memo"]
    contents = current_contents(folders, step.settings.secret_patterns, *memos)
    write_record(step.paths["contents"], contents)
    unread = f", {counted(len(contents.unread), 'file')} not read" if contents.unread else ""
    return f"{counted(len(contents.documents), 'document')}, {counted(len(contents.hooks), 'hook')}{unread}"
