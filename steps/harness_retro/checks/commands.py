"""A command as an instruction names it, and the patterns that find it in the calls."""

import re
from itertools import takewhile

_PROGRAM = re.compile(r"(?:\./)?[a-z][\w-]*|[\w./-]+\.(?:sh|py)")
_ARGUMENT = re.compile(r"[\w:./=@+-]+")
_PLACEHOLDERS = re.compile(r"(?: (?:<[\w ./-]+>|\.\.\.|…))+$")
# The files whose edit makes a run of these programs out of date.
_FILES = {
    "**/*.rs": ("cargo", "rustfmt"),
    "**/*.go": ("go", "gofmt", "golangci-lint"),
    "**/*.py": ("pytest", "ruff", "mypy", "black", "pyright", "flake8", "tox"),
    "**/*.cs": ("dotnet",),
    "**/*.{ex,exs}": ("mix",),
    "**/*.rb": ("rspec", "rubocop"),
    "**/*.{js,jsx,mjs,cjs,ts,tsx,vue,svelte}": (
        "npm",
        "pnpm",
        "yarn",
        "bun",
        "tsc",
        "eslint",
        "biome",
        "jest",
        "vitest",
    ),
}
# For any other program. A note, or the text of a pull request, makes nothing due.
_ANY_CODE = "**/*.{c,cc,cpp,cs,ex,go,h,java,js,jsx,kt,php,py,rb,rs,sh,swift,ts,tsx,vue}"
_RUNNER = re.compile(
    r"(?:(?:(?:uv|poetry|pipenv|pdm|hatch) run|python3?|(?:ba)?sh|npx|bunx|uvx|(?:pnpm|bundle) exec)(?: -\S+)* )*"
)
_SCRIPT_RUN = re.compile(r"(p?npm|yarn|bun) (?:run )?(\S+.*)")


def as_command(text: str) -> str:
    """Without the placeholders at its end. Empty if it is no command, or has what a pattern cannot hold.

    To cut `rm -rf ~` or `curl … | sh` short would make it another rule.
    """
    words = _PLACEHOLDERS.sub("", text.strip().removeprefix("$ ")).split()
    is_plain = bool(words) and _PROGRAM.fullmatch(words[0]) and all(map(_ARGUMENT.fullmatch, words[1:]))
    return " ".join(words) if is_plain and words[1:2] != ["="] else ""


def banning(command: str) -> list[str]:
    """An option is found wherever it stands: `git push origin --force` is a `git push --force`."""
    head, dash, options = command.partition(" -")
    forms = [command, *([f"{head} *{dash}{options}"] if dash else [])]
    forms += [re.sub(r"^(python|pip)\b", r"\g<1>3", it) for it in forms]
    return [f"Bash({form} *)" for form in dict.fromkeys(forms)]


def running(command: str) -> list[str]:
    """With any options and by any runner, so that the guard does not ask for what was done."""
    program, *arguments = _without_runner(command).split()
    if arguments[:1] and arguments[0].startswith("-") and program in ("make", "npm", "pnpm", "yarn"):
        return [f"Bash({program} {' '.join(arguments)} *)"]
    stem = " ".join([program.rpartition("/")[2], *takewhile(lambda word: word[0] not in ".-", arguments)])
    script = _SCRIPT_RUN.fullmatch(stem)
    forms = [stem, f"{script[1]} run {script[2]}", f"{script[1]} {script[2]}"] if script else [stem]
    return [f"Bash({form} *)" for form in dict.fromkeys(forms)]


def edits_before(command: str) -> list[str]:
    program = _without_runner(command).partition(" ")[0]
    return [next((glob for glob, programs in _FILES.items() if program in programs), _ANY_CODE)]


def _without_runner(command: str) -> str:
    return _RUNNER.sub("", command, count=1)
