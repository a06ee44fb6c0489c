"""A command as an instruction names it, and the patterns that find it in the calls."""

import re
from itertools import takewhile

_PROGRAM = re.compile(r"(?:\./)?[a-z][\w-]*|[\w./-]+\.sh")
_ARGUMENT = re.compile(r"[\w:./=@+-]+")
_SCRIPT_FILES = "**/*.{js,jsx,mjs,cjs,ts,tsx,vue,svelte}"
# The files whose edit makes a run of these programs out of date. For any other program it is every file.
_FILES = {
    "**/*.rs": ("cargo", "rustfmt"),
    "**/*.go": ("go", "gofmt", "golangci-lint"),
    "**/*.py": ("pytest", "ruff", "mypy", "black", "pyright", "flake8", "tox"),
    "**/*.cs": ("dotnet",),
    "**/*.{ex,exs}": ("mix",),
    "**/*.rb": ("rspec", "rubocop"),
    _SCRIPT_FILES: ("npm", "pnpm", "yarn", "bun", "tsc", "eslint", "biome", "jest", "vitest"),
}
_RUNNERS = re.compile(r"(?:(?:uv|poetry|pipenv|pdm|hatch) run|python3? -m|npx|bunx|(?:pnpm|bundle) exec) ")
_SCRIPT_RUN = re.compile(r"(p?npm|yarn|bun) (?:run )?(?!exec |dlx )(\S+)(.*)")


def as_command(text: str) -> str:
    """Up to its first placeholder or operator. Empty if it does not look like a command."""
    words = text.strip().removeprefix("$ ").split()
    if not words or not _PROGRAM.fullmatch(words[0]) or "=" in words[1:2]:
        return ""
    return " ".join([words[0], *takewhile(lambda word: _ARGUMENT.fullmatch(word) and word != "...", words[1:])])


def banning(command: str) -> list[str]:
    """An option is found wherever it stands: `git push origin --force` is a `git push --force`."""
    head, dash, options = command.partition(" -")
    forms = [command, *([f"{head} *{dash}{options}"] if dash else [])]
    forms += [re.sub(r"^(python|pip)\b", r"\g<1>3", it) for it in forms]
    return [f"Bash({form} *)" for form in dict.fromkeys(forms)]


def running(command: str) -> list[str]:
    """With any options, and by the usual other ways to start it, so that the guard does not ask for what was done."""
    bare = _RUNNERS.sub("", command, count=1) if _RUNNERS.match(command) else command
    words = bare.split()
    stem = " ".join([words[0], *takewhile(lambda word: not word.startswith((".", "-")), words[1:])])
    forms = [stem]
    if script := _SCRIPT_RUN.fullmatch(stem):
        forms = [stem, f"{script[1]} run {script[2]}{script[3]}", f"{script[1]} {script[2]}{script[3]}"]
    elif words[0] in ("bash", "sh") and " " in stem:
        forms = [stem, stem.partition(" ")[2].rpartition("/")[2]]
    elif bare != command or words[0] in (*_FILES["**/*.py"], "tsc", "eslint", "biome", "jest", "vitest", "pre-commit"):
        forms += [f"{runner} {stem}" for runner in ("* run", "* exec", "python* -m", "*x")]
    return [f"Bash({form} *)" for form in dict.fromkeys(forms)]


def edits_before(command: str) -> list[str]:
    program = _RUNNERS.sub("", command, count=1).partition(" ")[0]
    return [next((glob for glob, programs in _FILES.items() if program in programs), "**")]
