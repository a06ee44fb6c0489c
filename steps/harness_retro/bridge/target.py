"""The `jira` settings: where in Jira a harness's issues go."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from harness_retro.bridge.agent.params import PROJECT, is_line
from harness_retro.bridge.commands import NewIssue, Params, StatusChange
from harness_retro.core.errors import BadInputError
from harness_retro.core.settings import Settings


class JiraSettings(Struct, frozen=True):
    project: str
    issue_type: str
    done_status: str

    def applied_to(self, params: Params) -> Params:
        if isinstance(params, NewIssue):
            return replace(params, project=self.project, issue_type=self.issue_type)
        return replace(params, status=self.done_status) if isinstance(params, StatusChange) else params


def choose_target(settings: Settings, users_settings: Settings, users_file: Path) -> JiraSettings:
    """The agent writes with the user's credentials, so a harness chooses only among the projects that they name."""
    given = settings.get("jira", JiraSettings)
    target = JiraSettings(given.project.strip().upper(), given.issue_type.strip(), given.done_status.strip())
    if not target.project:
        raise BadInputError(f"no Jira project is set; add `jira: {{project: KEY}}` to {users_file}.")
    if not PROJECT.fullmatch(target.project):
        raise BadInputError(f"the setting jira.project cannot be '{given.project.strip()}'; use a key, such as AURORA.")
    allowed = [users_settings.get("jira.project", str), *users_settings.get("bridge.projects", list[str])]
    if target.project not in (project.strip().upper() for project in allowed):
        raise BadInputError(
            f"the harness's settings name the Jira project {target.project}, and yours do not; "
            f"to allow it, add `bridge: {{projects: [{target.project}]}}` to {users_file}."
        )
    for name, text in (("issue_type", target.issue_type), ("done_status", target.done_status)):
        if not is_line(text):
            raise BadInputError(f"the setting jira.{name} must be a name as Jira shows it; mend it or leave it out.")
    return target
