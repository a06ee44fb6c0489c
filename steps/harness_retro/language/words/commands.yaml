# Names of commands and tools. en.yaml says how the files of this folder are used.
skills:
  # A typed /command is a skill unless it is one of these: the client's own commands, with their aliases and those
  # that it has dropped. The skills that come with it, such as /simplify and /loop, are skills and are not listed.
  # /doctor and /review are, although newer clients run them as skills: in older transcripts they are plain commands.
  built_in: [add-dir, advisor, agents, allowed-tools, android, app, approved-tools, artifacts, auto-mode-setup,
             autocompact, autofix-pr, background, bashes, bg, branch, btw, buddy, bug, cd, checkpoint, chrome,
             clear, color, compact, config, context, continue, copy, cost, design-login, desktop, diff, doctor,
             effort, exit, export, extra-usage, fast, feedback, focus, fork, goal, heapdump, help, hooks, ide,
             import, init, insights, install-github-app, install-slack-app, ios, keybindings, list-agents, login,
             logout, mcp, memory, migrate-installer, mobile, model, new, output-style, passes, peers, permissions,
             plan, plugin, plugins, powerup, pr-comments, privacy-settings, quit, radio, rate-limit-options, rc,
             recap, release-notes, reload-plugins, reload-skills, remote-control, remote-env, rename, reset,
             restart, resume, review, rewind, routines, sandbox, schedule, scroll-speed, security-review, settings,
             setup-bedrock, setup-vertex, share, skill-doctor, skills, stats, status, statusline, stickers, stop,
             subtask, tag, tasks, team-onboarding, teleport, terminal-setup, theme, todos, tp, tui, ultraplan,
             ultrareview, undo, update, upgrade, usage, usage-credits, vim, voice, web-setup, workflows]

findings:
  calls:
    # These tools ask the owner something, so a denial is only an answer.
    questions: [AskUserQuestion, ExitPlanMode]
    # Exit code 1 from these means "not found" or "differs", and is no failure.
    searches: [grep, egrep, rg, diff, cmp, test, "[", which, pgrep]
    # `git push` and `git log` are different kinds of call.
    with_subcommands: [git, gh, npm, pnpm, yarn, npx, bun, pip, uv, poetry, go, cargo, mix, make, just, docker,
                       kubectl, helm, terraform, aws, gcloud, az, brew, apt, systemctl, dotnet, mvn, gradle]
    # These destroy work that cannot be had back.
    destructive: [rm -rf, rm -fr, rm -r, git reset --hard, git push --force, git push -f, git clean, git stash drop,
                  git stash clear, git branch -D, git worktree remove --force, docker system prune, docker volume rm,
                  docker compose down -v, kubectl delete, terraform destroy, dropdb, prisma migrate reset]
