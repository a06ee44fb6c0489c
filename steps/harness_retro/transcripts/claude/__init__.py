"""Claude Code: the only code that knows its folders, its records and the wording of its messages."""
