# Names of commands and tools. en.yaml says how the files of this folder are used.
skills:
  # A typed /command is a skill unless it is one of these.
  built_in: [add-dir, agents, allowed-tools, autocompact, bashes, branch, btw, bug, cd, chrome, clear, color,
             compact, config, context, continue, copy, cost, desktop, diff, doctor, effort, exit, export,
             extra-usage, fast, feedback, fork, goal, help, hooks, ide, init, insights, install-github-app,
             install-slack-app, keybindings, login, logout, mcp, memory, migrate-installer, mobile, model, new,
             output-style, passes, permissions, plan, plugin, plugins, powerup, pr-comments, privacy-settings,
             quit, rate-limit-options, recap, release-notes, reload-plugins, reload-skills, remote-control,
             remote-env, rename, reset, resume, review, rewind, sandbox, security-review, settings, skills,
             stats, status, statusline, stickers, tasks, teleport, terminal-setup, theme, todos, tui, upgrade,
             usage, vim, voice, workflows]

findings:
  calls:
    # These tools ask the owner something, so a denial is only an answer.
    questions: [AskUserQuestion, ExitPlanMode]
    # Exit code 1 from these means "not found" or "differs", and is no failure.
    searches: [grep, egrep, rg, diff, cmp, test, "[", which, pgrep]
    # `git push` and `git log` are different kinds of call.
    with_subcommands: [git, gh, npm, pnpm, yarn, npx, bun, pip, uv, poetry, go, cargo, mix, make, just, docker,
                       kubectl, helm, terraform, aws, gcloud, az, brew, apt, systemctl, dotnet, mvn, gradle]
