"""What can go wrong, sorted by what the agent does about it."""


class FatalError(Exception):
    """Only a person can mend it. The agent stops, and its command is left to be done."""


class SignInError(FatalError):
    """Jira does not take the credentials."""


class UnavailableError(Exception):
    """The other side is down, slow, or not itself. Trying again later may work."""

    def __init__(self, message: str, maybe_taken: bool = True) -> None:
        super().__init__(message)
        # Whether the request may have had its effect all the same.
        self.maybe_taken = maybe_taken


class CommandError(Exception):
    """This command cannot be carried out. The queue goes on."""


class WithdrawnError(Exception):
    """The hub has taken the command back from this agent."""


class Stopped(BaseException):
    """A signal has asked the agent to end."""


def refuse_newer(version: object, supported: int, what: object) -> None:
    if isinstance(version, int) and version > supported:
        raise FatalError(
            f"{what}: the format is version {version} and this agent reads up to version {supported}; "
            "make a new agent with `harness-retro bridge bundle`."
        )
