# {name} is a value. {name:noun} is a number with one of `nouns` in the right form.
# The English of a metric's label is in the catalogue, and that of a rule in the rule's file. Another language adds
# them here as the groups `metrics` and `rule-<name>`, as ru.yaml does.
numbers:
  thousands: ","
  decimal: "."
  percent: "{value}%"
  points: "{value} pp"
  dollars: "${value}"

grammar:
  # For each form of a noun, a regular expression for the numbers that take it. The first that fits holds.
  plurals: ['1', '.*']
  sizes: [B, kB, MB, GB]
  nouns:
    block: [block, blocks]
    call: [call, calls]
    candidate: [candidate, candidates]
    chance: [chance, chances]
    case: [case, cases]
    failed_call: [failed call, failed calls]
    file: [file, files]
    hook: [hook, hooks]
    label: [label, labels]
    launch: [launch, launches]
    read: [read, reads]
    leftover: [leftover, leftovers]
    line: [line, lines]
    minute: [minute, minutes]
    prompt: [prompt, prompts]
    run: [run, runs]
    refusal: [hook refusal, hook refusals]
    rule: [rule, rules]
    session: [session, sessions]
    skill: [skill, skills]
    subagent: [subagent, subagents]
    time: [time, times]
    token: [token, tokens]
    tool_call: [tool call, tool calls]
    turn: [turn, turns]
  idioms: {1 time: once, 2 time: twice}

headings:
  title: Retro
  numbers: Numbers
  hooks: Hooks
  leftovers: Leftovers
  findings: Findings
  corrections: Owner's corrections
  worked: What worked
  backlog: Backlog
  decisions: Owner's decisions
  unmeasured: What was not measured

opening:
  first: "**To mend first**"
  nothing: "**Nothing to mend.** No trouble repeated enough in this period to make a finding."
  more: "The examples for these are under Findings, with {count} more."
  patched: "Of those, a patch is ready for {ids}."
  nothing_left: "**Nothing is left to mend.**"
  mended: "Patched or ticked off already: {ids}."
  not_done: "Not ticked off, {verdict}: {ids}."
  verdicts: "**Did earlier changes help?**"
  moved: "{verdict}. {label}: {before} → {now}."

header:
  read: "**What was read**"
  project: "**Project:** {project}"
  period: "**Period:** {period} ({timezone}); the records run from {first} to {last}"
  open: "since {since}"
  closed: "{since} to {until}"
  sources: "**Sources:** {sessions:session}, {size} of transcripts in {folders}"
  stored_only: "{count:session} came from the event store alone"
  more: "and {count} more"
  previous: "**Compared with:** {retro}"
  no_previous: "**Compared with:** nothing yet; no earlier retro of this project kept its metrics"

in_short:
  work: "You wrote {prompts:prompt}, and the agent took {turns:turn} and made {calls:tool_call}."
  subagents: "It launched {count:subagent}."
  subagents_unnamed: "It launched {count:subagent}, {unnamed} of them with no model given."
  subagents_all_unnamed: "It launched {count:subagent} without naming a model."
  stops: "You {stops}."
  interruptions: "interrupted it {count:time}"
  owner_denials: "denied {count:call}"
  and: " and "
  no_stops: "You never interrupted it or denied it a call."
  false_blocks: "Hooks blocked {blocks:call}, {false} of them wrongly."
  true_blocks: "Hooks blocked {blocks:call}, and no block is labelled as wrong."
  no_blocks: "No hook blocked a call."
  unmarked: "Hooks refused {calls:call} without the block marker."
  start: "A typical session began with {tokens:token} of context."

table:
  metric: Metric
  now: Now
  previous: Previous
  change: Change
  others: "{count} others"
  zero: "**Zero:** {metrics}."
  unmeasured: "**Not measured:** {metrics}."
  different_mark: counted differently
  different: "The rules for this metric changed between the two retros, so the values are not comparable."
  removed_mark: no longer measured
  removed: "The previous retro had this metric and this one does not."

parts:
  metrics.roles/named: "role {name}"
  metrics.roles/none: no role chosen
  metrics.subagents.by_model/named: "model {name}"
  metrics.subagents.by_model/none: no model given
  metrics.hook_blocks.by_hook/none: hook not named
  metrics.classifier_denials.by_reason/none: no reason given

hooks:
  hook: Hook
  blocks: Blocks
  "false": "False"
  share: Share
  fixed: Fixed
  still_false: Still false
  unacknowledged: Unacknowledged
  no_blocks: "The period has no hook blocks."
  unmarked: "Hooks refused {calls:call} with a message that lacks the word {marker}. Those do not count as blocks, and need no labels."
  legend: "A false block is *fixed* if today's hooks allow the call. If they do not, it is *still false* when its label has `known`, and otherwise *unacknowledged*, which fails `harness-retro hooks test`."
  all_pass: "Today's hooks get the whole corpus right: {cases:case}."
  differing: "The corpus holds {cases:case}, and today's hooks get {count} wrong:"
  case: Case
  call: Call
  expected: Expected
  got: Today
  known: Known as
  more: "And {count} more; `harness-retro hooks test` lists them all."
  now_pass: "These now pass, so remove `known` from their labels: {ids}."

leftovers:
  none: "Finished tasks left nothing behind."
  not_measured: "Not measured; the reason is listed with the rest of what was not."
  total: "Finished tasks left {count:leftover} ({totals})."
  run_in: "Run the hints from the top down, in {repo}."
  run: "Run the hints from the top down."
  repo: Repository
  kind: Kind
  item: Item
  why: Why
  hint: Hint
  more: "And {count} more; `harness-retro leftovers` lists them all."
  last_fetch: "Remote branches are as of the last fetch. Deleting one also deletes what was pushed to it since, so check with `--fetch` first."

leftover-kinds:
  checkout: main checkout
  sdd-workspace: SDD workspace
  worktree: worktree
  local-branch: local branch
  remote-branch: remote branch
  openspec-change: OpenSpec change

leftover-whys:
  merged: merged
  squashed-or-rebased: squashed or rebased
  upstream-gone: upstream gone, no merge found
  prunable: its folder is gone
  stranded-commit: its folder is gone, and no branch has its commit
  ignored-files: finished, but has ignored files that a removal would delete
  in-a-worktree: finished, but its worktree has ignored files
  no-active-task: no active task
  not-archived: not archived
  behind: behind
  dirty: uncommitted changes
  behind-and-dirty: behind, with uncommitted changes
  diverged: diverged from the remote
  diverged-and-dirty: diverged from the remote, with uncommitted changes

leftover-gaps:
  absent: "**Leftovers in {repo}.** The folder is not on this machine."
  no-repository: "**Leftovers in {repo}.** It is no git repository, and has no table of repositories in a `CLAUDE.md`."
  no-remote: "**Leftovers in {repo}.** It has no remote named `origin`."
  no-default-branch: "**Leftovers in {repo}.** The remote's default branch is not known here; run `git fetch origin` and `git remote set-head origin --auto` there."
  unreadable: "**Leftovers in {repo}.** It could not be read: {detail}."
  fetch-failed: "**Today's state of the remote of {repo}.** The fetch failed, so its branches are as they were last fetched: {detail}."
  not-fetched: "**Today's state of the remote.** Leftovers go by the last fetch; `--fetch` makes a new one."

findings:
  none: "Nothing in this period repeated enough to make a finding."
  none_new: "There is no new finding."
  add: "To add your own, write a heading: {heading}"
  some: "The costliest come first. `harness-retro show ID` prints what happened around an example. Text between `retro` markers is refreshed on every run; write your conclusions outside them."
  still_open: "Still open from earlier retros, and seen again:"
  lapsed: "_The data no longer support this finding._"
  back: "It was closed before, as {id}."
  hook_elsewhere: "It is in none of the settings files that could be read here. `/hooks` shows where it is registered."
  hook_of_a_plugin: "It belongs to a plugin. `/hooks` shows which, and `/plugin` turns that off."
  times: "{name} {times:time}"
  cost: "**Cost:** {cost}."
  breaches: "{calls:call} against the rule"
  without: "{sessions:session} with this fault"
  lines: "In the harness:"
  since: "{place}, since {day}"
  change: "**Change:** {change}"
  where: "**See:** {places}"

checks:
  guarded: "**Checks.** The guard enforces them. *Stopped* are the calls that it refused."
  unguarded: "**Checks.** They are only counted, unless `harness-retro guard` is a hook for their tools."
  proposed: "**Proposed checks**, drawn from the instructions. They are not in the settings yet."
  check: Check
  source: Instruction
  chances: Chances
  broken: Broken
  stopped: Stopped
  then: Previous
  verdict: Verdict
  first: counted for the first time
  lost_source: "{place} (no such line)"
  label: "Breaches of {name}"

patch:
  open: "**Patch:** `harness-retro apply {id}`"
  still_open: "It has a patch: `harness-retro apply {id} --dry-run`."
  applied: "**Patch:** the working tree has it."
  hook: "It changes the entry of the {event} hook {hook}."
  guard: "In this period the guard would have refused {calls:call}, in {sessions:session}."
  deny: "In this period the rule would have refused {calls:call}, in {sessions:session}."
  ask: "In this period the rule would have asked you about {calls:call}, in {sessions:session}."
  none: "In this period it would have stopped no call."
  all_ran: "At the time, nothing stopped them."
  some_ran: "At the time, {ran} of them ran."
  none_ran: "At the time, none of them ran either."
  heading: Learned from past sessions

context:
  part: "{name} {tokens}"
  skills: "the list of skills"
  agents: "the list of agents"
  mcp-instructions: "the instructions of MCP servers"
  hook-context: "what hooks add at the start"
  rest: "the client's own prompt, the tools and all else"

corrections:
  none: "No prompt, interruption or denial of this period looks like a correction."
  confirmed: "The labels confirm {confirmed} of {total:candidate} and set {skipped} aside."
  kind: "**{kind}**, {count:time}"
  see_finding: "{title}: see {finding}."
  see_finding_and: "{title}: see {finding}, and also:"
  waiting: "**Not yet labelled: {count:candidate}**, the strongest first. Not every candidate is a correction."
  waiting_some: "**Not yet labelled: {count:candidate}.** Not every candidate is a correction. The strongest, without repeats:"
  how_to_label: "`harness-retro corrections label` asks you which are real, and saves the answers in {labels}. A kind that repeats becomes a finding. All the candidates are in {candidates}."

candidate:
  when: "{time}, session {session}"
  when_id: "{time} ({id})"
  prompt: "after {action} you wrote"
  prompt_alone: "you wrote"
  interruption: "you interrupted after {action}"
  interruption_alone: "you interrupted"
  denial: "you denied {action}"
  denial_alone: "you denied a call"
  was_denied: " (which you denied)"
  was_stopped: " (which was stopped)"
  later_wrote: "; the agent went on, and later you wrote"
  then_wrote: ", then wrote"

worked:
  first: "This is the project's first retro, so there is no earlier change to judge."
  no_findings: "The retro {retro} had no findings to follow up."
  method: "*Then* is the retro that raised the finding. A verdict compares rates and allows for how much sessions differ. It says that a number moved, not why."
  commits: "Commits of the harness that name a finding:"
  finding: Finding
  backlog: Backlog
  watched: Watches
  then: Then
  now: Now
  verdict: Verdict
  done: done
  open: open
  count_in: "{rate} ({count} in {size})"

verdicts:
  improved: "**improved**"
  worse: "**worse**"
  no-clear-change: no clear change
  too-little-data: too little data

lacks:
  few-sessions: too few sessions
  few-events: too few cases
  not-measured: not measured in both retros
  no-such-metric: no such metric
  overlap: the periods overlap
  no-rate: this metric is no rate
  no-variation: its variation is not kept
  counted-differently: counted differently
  unlabelled: candidates lack labels

per:
  prompt_1: per prompt
  prompt_100: per 100 prompts
  call_1000: per 1,000 calls
  session_1: per session

backlog:
  plain: "List changes to the harness here as checkboxes. An item left unticked carries over to the next retro."
  carried: "The open items of {retro} come first. An item left unticked carries over to the next retro."
  jira: "In Jira: {keys}."

decisions:
  note: "_Filled in at the PR review._"

unmeasured:
  early_days: "**Days before {day}.** Neither the transcripts nor the event store go further back. If there was work then, the client has deleted it: see its `cleanupPeriodDays`, 30 by default. Run `harness-retro archive` more often than that."
  bad_lines: "**Broken lines.** Skipped as not JSON, too long or too deep: {count:line}."
  unreadable: "**Unreadable transcripts.** Left out, wholly or in part: {count:file} ({names})."
  rough_turns: "**Output tokens of {count:turn}.** Clients 2.1.1 to 2.1.50 logged placeholders, so the total is too low."
  powershell_calls: "**Code read through PowerShell.** Only Bash commands are parsed, which leaves out {count:call}."
  sessions_without_start: "**The start context of {count:session}.** A session has none if it began before the period, as a fork or after a compaction, or had no model turn."
  sessions_without_log: "**Hook runs and the inputs of calls in {count:session}.** An earlier release stored them without those, and their transcripts are gone. Their cost is a floor, since every write to the cache counts at the lower of its two prices."
  unpriced: "**The cost of {models}.** No list price is known, so the total leaves those tokens out."
  other_folders: "**{count:session} in other folders that look like this repository:** {folders}. If they are this project's, add them with `--also`, or with the setting `also`."
  project_is_absent: "**The project's `.claude/code-paths`.** The project is not on this machine, so code is whatever lies under {folders}."
  memory_is_absent: "**Memory.** The project has no memory folder beside its transcripts, hence the zeros."
  unmarked: "**{count:refusal} without the word {marker}.** Only those with it are exported as blocks. To include the rest, put `block_marker: \"\"` in `.claude/harness-retro.yaml`."
  unlabelled: "**Which candidates are real corrections.** No label has been given to {count:candidate}."
  unused_labels: "**{count:label} of corrections.** Not counted: the id is no candidate of this period, or the label has neither `kind` nor `skip`."
  skipped_blocks: "**{count:block} labelled `skip`.** Counted as blocks, but neither judged nor added to the corpus."
  replay: "**Whether today's hooks still make the false blocks.** The corpus was not replayed, because there are no hook settings in {files}. If the hooks are set elsewhere, name that file in the setting `hooks.settings`."
  unreplayable: "**{count:case} of the corpus.** A case is replayed only if its hook is found and is of the type `command`, and its call was recorded."
  harness_missing: "**Files of the harness that are not here:** {files}. An import or a link leads to them."
  harness_unreadable: "**Files of the harness that could not be opened:** {files}."
  harness_broken: "**Broken files of the harness:** {files}. What is broken in them was left out."
  harness_not_utf8: "**Files of the harness that are not UTF-8 text:** {files}. Save them as UTF-8."
  harness_too_large: "**Files of the harness over 1 MB:** {files}. They were not read."
  harness_outside: "**Files that the harness takes from elsewhere:** {files}. A repository's imports and links are not followed out of it, except to instructions in your own client folder."
  harness_private: "**Files of the harness that may hold credentials:** {files}. An import or a link leads to them, but they were not read."
  forge: "**The forge side of the closing checklist.** Nothing was asked of Gitea or GitHub, so whether issues and pull requests were closed is unknown."

report:
  theme: Dark theme
  contents: Contents
  no_findings: Nothing in this period repeated enough to make a finding.
  open_since: "open since {retro}"
  costs: "cost: {cost}"
  has_patch: patch
  mended: mended
  examples: Examples
  all_of_it: "The whole exchange:"
  the_patch: The patch
  watch_down: "**The next retro watches:** {label}. Lower is better."
  watch_up: "**The next retro watches:** {label}. Higher is better."
  own_cases: how often this happens
  headline: The period
  against: "{change} against {retro}"
  same: "the same as in {retro}"
  unmeasured_before: "not measured in {retro}"
  unmarked_too: "and {count:refusal} without the marker"
  clearly_up: clearly up
  clearly_down: clearly down
  unclear: no clear change
  trends: Trends
  one_retro: Trends begin with the project's second retro.
  retro: Retro
  value: Value
  spending: Cost and tokens
  list_prices: "What the tokens would cost through the API, at list prices."
  unpriced: "No price is known for {models}, so the cost leaves that out."
  cost_by_day: Cost by day
  tokens_by_day: Tokens by day
  without_cache_reads: Reads from the cache would dwarf the rest, so only the table has them.
  models: By model
  activity: Activity
  turns_by_day: Model turns by day
  prompts_by_day: Your prompts by day
  day: Day
  total: Total
  cost: Cost
  turns: Turns
  prompts: Prompts
  model: Model
  unnamed_model: model not named
  input: Input
  output: Output
  cache_read: Cache read
  cache_write: Cache write
  tools: Tool calls
  tool: Tool
  calls: Calls
  hook_time: Time in hooks
  no_hook_runs: The transcripts record no hook run in this period.
  seconds: Seconds
  runs: Runs
  failed: Failed
  timed_out: Timed out
  refusals: Calls that hooks refused
  unmarked: Without the marker
  checks: Checks
  no_checks: The harness has no checks, and none of its instructions gave one.
  nothing: None in this period.
  not_measured: Not measured.
  not_measured_list: "Not measured:"
  as_table: As a table
  candidates: Candidates
  candidates_title: Candidates for corrections
  how_to_label: "Not every candidate is a correction. `harness-retro corrections label` asks you which are, and a kind that repeats becomes a finding."
  only_strongest: "The page holds the strongest {shown} of {count:candidate}."
  filter: Filter
  filter_hint: Any words, a day or a label
  kind: Kind
  any: any
  prompt: prompt
  interruption: interruption
  denial: denial
  label: Label
  unlabelled: unlabelled
  confirmed: confirmed
  skipped: skipped
  process: "{percent} likely to be about how the agent works"
  signals: Why it is listed
  last_said: The agent last said
  whole: All that you wrote
  shown: "{shown} of {count} shown"
  more: Show more
  all_numbers: All the numbers

# The steps around an example in the report.
remarks:
  opening: The session began with
  asked: Earlier you asked
  prompt: You wrote
  interruption: You interrupted the agent
  reply: The agent said
  call: The agent called
  denial: You denied it
  denied-call: You denied
  failed-call: A call failed
  stopped-call: A call was stopped

# Why a candidate is listed. Each is a signal of the detector.
signals:
  word: "the word “{word}”"
  interruption: you interrupted
  denial: you denied a call
  rejects: rejects what was done
  blames: blames the agent
  still-wrong: says it is still wrong
  annoyed: sounds annoyed
  asks-why: asks why
  cites-instruction: recalls an instruction
  undoes: asks to undo
  forbids: forbids something
  redirects: gives another direction
  doubts: doubts the work
  finds-fault: finds a fault
  objects: raises an objection
  negates: says no
  agent-concedes: the agent admitted a fault
  agent-undoes: the agent undid its work
  after-a-stop: right after you stopped the agent
  repeats-a-request: repeats a request
  after-a-claim: follows a claim of success
  cuts-in: typed while the agent worked
  curt: very short
  opens-the-session: though it opens the session
  approves: though it approves
  proposes: though it proposes something new
  long: though it is long
  learned: worded like known corrections

closing:
  period: "{period}: {sessions:session}, {prompts:prompt}, {calls:tool_call}."
  moved: "Moved most since {retro}:"
  move: "{label}: {before} -> {now} ({remark})"
  verdicts: "Earlier findings: {tally}."
  findings: "To mend first:"
  more: "and {count} more in the draft"
  quiet: "No findings."
  draft: Draft
  metrics: Metrics
  report: Report
  next: "Next, in {harness}:"
  mend: "`harness-retro hooks test` fails on {count:case}, and says why."
  apply: "`harness-retro apply {id}` puts that finding's patch into the working tree. Patches: {ids}."
  label: "`harness-retro corrections label` asks which of {count:candidate} were real corrections."
  publish: "`harness-retro publish` opens a pull request, once you have read the draft and written your conclusions."

publish:
  issue: "A retro of the harness, from the Claude Code sessions of {project}. Its draft comes as a pull request."
  pull: "The draft is {draft}. Review its findings and backlog, and fill in “{decisions}” before you merge."

jira:
  source: "From the retro {retro}."
  verdict: "The retro {retro} on {id}: {verdict}."
  improved: "improved"
  worse: "worse"
  no-clear-change: "no clear change"
  too-little-data: "too little data to tell"
  figures: "{watch} should go {direction}. Before: {before}. Now: {now}."
  down: "down"
  up: "up"
  per: "per {unit}"
  none: "not measured"

jira-units:
  prompt: prompt
  call: call
  session: session
  block: block
  launch: launch
  read: read
  turn: turn
