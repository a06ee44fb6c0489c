# Settings of harness-retro for this harness. To use one, remove the "# " in front of its lines.
# The values behind a "#" are the defaults. docs/settings.md of harness-retro lists every setting.

## The language of the draft: en or ru.
# lang: en

## The time zone in which the days of a period begin, such as Europe/Berlin.
# timezone: UTC

## Further folders in which the project is worked on, as a list of globs such as ~/worktrees/shop/*.
# also:

## A hook's refusal is a block when its message holds this text. With "", every refusal is.
# block_marker: BLOCKED

# hooks:
#   # The harness's own settings files for the client. Local, user and plugin hooks are found without this.
#   settings: [.claude/settings.json]
#   # Files that the hooks need besides those that their scripts name, as globs.
#   files: []

# corrections:
#   words:
#     # Your own words that mark a prompt as a likely correction.
#     own: []

# secrets:
#   # Regular expressions to redact besides the built-in ones, such as 'ACME-\d{12}'.
#   patterns: []

# leftovers:
#   # Branches that live on after a merge, as globs.
#   keep: [main, master, develop]

# publish:
#   # gitea (also for Forgejo) or github. With "", the remote's host decides.
#   forge: ""

