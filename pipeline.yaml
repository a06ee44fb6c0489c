# The pipeline: its parameters, files, steps and rules. docs/architecture.md explains the keys.
# An owner overrides parameter defaults and rules in a settings file: see docs/settings.md.
schema: 1

params:
  project:    {help: "the project or workspace folder; by default the last run's, else the repository you are in"}
  also:       {help: "further folders of the project, such as clones and worktrees elsewhere; globs are allowed"}
  since:      {help: "first day, YYYY-MM-DD; by default the saved period, else the last retro's date"}
  until:      {help: "last day, YYYY-MM-DD; by default the period is open"}
  harness:    {help: "where the retro is written; by default the repository you are in"}
  name:       {help: "the retro's file name, such as 2026-11-01 or 2026-11-01-api"}
  claude_dir: {help: "folders that hold projects/, separated by commas", env: CLAUDE_CONFIG_DIR, default: ~/.claude}
  lang:       {help: "language of the draft and tables: en or ru", default: en, choices: [en, ru]}
  fetch:      {help: "run git fetch --prune origin before looking for leftovers", default: "no", switch: true}
  timezone:   {help: "the time zone in which days begin and end", default: UTC}
  project_id: {help: "a name for the project that holds on every machine"}

folders:
  state:    "{harness}/.retro"
  work:     "{state}/{name}"
  retros:   "{harness}/docs/retro"
  fixtures: "{retros}/fixtures"

files:
  # Working files: `doit clean` removes them.
  sessions:      {path: "{work}/sessions.json"}
  stored:        {path: "{work}/stored.json"}
  memory:        {path: "{work}/memory.json"}
  layout:        {path: "{work}/layout.json"}
  watched:       {path: "{work}/watched.json"}
  lookalikes:    {path: "{work}/lookalikes.json"}
  events:        {path: "{work}/events.jsonl"}
  highlights:    {path: "{work}/highlights.jsonl"}
  sources:       {path: "{work}/sources.json"}
  roll:          {path: "{work}/roll.json"}
  sessions_checked: {path: "{work}/sessions-checked.json"}
  checks:        {path: "{work}/checks.json"}
  check_counts:  {path: "{work}/check-counts.json"}
  metrics:       {path: "{work}/metrics.json"}
  gaps:          {path: "{work}/gaps.json"}
  details:       {path: "{work}/details.json"}
  scores:        {path: "{work}/scores.json"}
  corrections:   {path: "{work}/corrections.json"}
  candidates:    {path: "{work}/candidates.json"}
  set_aside:     {path: "{work}/set-aside.json"}
  long_words:    {path: "{work}/long-words.json"}
  block_labels:  {path: "{work}/block-labels.json"}
  replay:        {path: "{work}/replay.json"}
  leftovers:     {path: "{work}/leftovers.json"}
  contents:      {path: "{work}/contents.json"}
  check_proposals: {path: "{work}/check-proposals.json"}
  earlier:       {path: "{work}/earlier.json"}
  labelled:      {path: "{work}/labelled.json"}
  findings:      {path: "{work}/findings.json"}
  surroundings:  {path: "{work}/surroundings.json"}
  numbering:     {path: "{work}/numbering.json"}
  patches:       {path: "{work}/patches.json"}
  comparison:    {path: "{work}/comparison.json"}
  report:        {path: "{work}/report.html"}
  closing:       {path: "{work}/closing.txt", shown: true}
  slice_memo:    {path: "{work}/slice.memo"}
  speech_memo:   {path: "{work}/speech.memo"}
  metrics_memo:  {path: "{work}/metrics.memo"}
  checks_memo:   {path: "{work}/checks.memo"}
  proposals_memo: {path: "{state}/proposals.memo"}
  narrowed_memo: {path: "{state}/narrowed.memo"}
  trials_memo:   {path: "{state}/trials.memo"}
  harness_memo:  {path: "{state}/harness.memo"}
  history_memo:  {path: "{state}/history.memo"}
  numbers_memo:  {path: "{state}/numbers.memo"}

  # Kept in git.
  export:        {path: "{fixtures}/hook-blocks-{since}.jsonl", kept: true, optional: true}
  corpus:        {path: "{fixtures}/hook-corpus.jsonl", kept: true, optional: true}
  kept_metrics:  {path: "{retros}/{name}.metrics.json", kept: true}
  draft:         {path: "{retros}/{name}.md", kept: true, check: "retros.document:read_document"}

  # Given: written by people or by other runs, or shipped with the package. Any of them may be absent.
  harness_root:      {path: "{harness}", given: true}
  settings:          {path: "{harness}/.claude/harness-retro.yaml", given: true}
  exports:           {path: "{fixtures}/hook-blocks-*.jsonl", given: true}
  hook_labels:       {path: "{fixtures}/hook-labels-*.json", given: true, check: "hooks.labels:read_labels"}
  correction_labels: {path: "{fixtures}/correction-labels-{name}.json", given: true,
                      check: "measures.correction_labels:read_correction_labels"}
  all_drafts:        {path: "{retros}/*.md", given: true, check: "retros.document:read_any_draft"}
  all_metrics:       {path: "{retros}/*.metrics.json", given: true}
  template:          {path: "{harness}/.claude/skills/harness-retro/template.md", given: true,
                      check: "render.template:load_template"}
  skill:             {path: "{harness}/.claude/skills/harness-retro/SKILL.md", given: true}
  makefile:          {path: "{harness}/Makefile", given: true}
  test_script:       {path: "{harness}/tests/run.sh", given: true}
  default_template:  {path: "{package}/render/template.md", given: true}
  phrases:           {path: "{package}/language/phrases/{lang}.yaml", given: true}
  page_parts:        {path: "{package}/render/report/page.*", given: true}

  # What outlives a checkout.
  home:            {path: "{home}", given: true}
  store:           {path: "{home}/events.sqlite3", given: true}
  prices:          {path: "{home}/prices.memo", given: true}

  # The state of a run.
  hold:            {path: "{work}/hold.json", given: true}
  damaged_metrics: {path: "{work}/damaged-metrics.json", given: true}
  published:       {path: "{work}/published.json", given: true}
  stamps:          {path: "{work}/doit.sqlite3", given: true}
  lock:            {path: "{state}/lock", given: true}
  last_run:        {path: "{state}/last-run.json", given: true}
  gitignore:       {path: "{state}/.gitignore", given: true}

steps:
  discover:
    doc: List the project's transcript files, its memory, its repositories and its stalls
    always: true
    out: [sessions, stored, memory, layout, watched, lookalikes]
    side: [hold, store, home]
    params: [project, also, claude_dir, since, until, timezone]
    rules: [secrets]
  slice:
    doc: Take the transcripts into the event store, and the period's events out of it
    in: [sessions, stored]
    out: [events, highlights, sources, roll]
    memo: [slice_memo]
    side: [store]
    params: [project, also, claude_dir, since, until, timezone]
    rules: [prompts, skills, denials, block_marker, excerpts, secrets, store]
  sessions_check:
    doc: Stop if the retro's kept metrics count sessions that this run cannot find
    always: true
    in: [sources, roll]
    out: [sessions_checked]
    side: [kept_metrics, all_drafts, all_metrics]
    params: [project, also, name, since, until, timezone]
  checks:
    doc: Date each check of the settings by the line of its instruction
    always: true
    out: [checks]
    params: [project, harness]
    rules: [checks]
  check_counts:
    doc: Count how often each check was kept
    in: [checks, events, sources, layout]
    out: [check_counts]
    memo: [checks_memo]
    side: [sessions, store]
    params: [project, also, claude_dir, since, until, timezone]
    rules: [prompts, skills, denials, block_marker, secrets]
  metrics:
    doc: Count the metrics that need no labels
    in: [events, sources, roll, check_counts, memory, layout, watched, lookalikes]
    out: [metrics, gaps, scores, details]
    memo: [metrics_memo]
    side: [prices]
    params: [project, project_id, since, until, timezone]
    rules: [prompts, skills, denials, block_marker, subagents, code, reread, corrections, detector, leftovers]
  corrections:
    doc: List the candidates for the owner's corrections
    in: [events, scores]
    out: [corrections, candidates, set_aside, long_words]
    rules: [excerpts]
  hook_export:
    doc: Export the period's hook blocks for labelling
    in: [sessions_checked, events, layout]
    out: [export]
    side: [exports, corpus, harness_root]
    params: [project, since, claude_dir]
    rules: [hooks]
  labels_check:
    doc: Stop until every exported block has a label
    in: [export, exports, hook_labels]
    out: [block_labels]
    side: [hold, sessions]
    params: [project, project_id, also, claude_dir, since, until, timezone]
  corpus_build:
    doc: Build the hook regression corpus from the exports and their labels
    in: [exports, hook_labels]
    after: [block_labels]
    out: [corpus]
  hook_replay:
    doc: Give the corpus's cases to today's hooks
    in: [corpus]
    finds: "hooks.replay.inputs:hook_files"
    out: [replay]
    params: [project, harness, claude_dir]
    rules: [hooks, secrets]
  leftovers:
    doc: Look for what finished tasks left in the project's repositories
    always: true
    out: [leftovers]
    side: [draft]
    params: [project, fetch]
    rules: [leftovers]
  harness:
    doc: Read the instructions, skills, hooks and permission rules that the client would load
    always: true
    out: [contents]
    memo: [harness_memo, history_memo]
    side: [draft]
    params: [project, harness, claude_dir]
    rules: [secrets]
  check_proposals:
    doc: Draw further checks from the instructions, and count them
    in: [contents, makefile, checks, events, sources, layout]
    out: [check_proposals]
    memo: [proposals_memo, narrowed_memo]
    side: [sessions, store]
    params: [project, also, claude_dir, since, until, timezone]
    rules: [prompts, skills, denials, block_marker, secrets]
  recall:
    doc: Read the earlier retros, and the commits that name their findings
    always: true
    out: [earlier]
    side: [draft, all_drafts, all_metrics, home]
    params: [project, project_id, name, harness, since, until, timezone]
    rules: [secrets]
  apply_labels:
    doc: Give the candidates and the blocks their labels
    in: [candidates, set_aside, correction_labels, events, block_labels, corpus, replay]
    out: [labelled]
  findings:
    doc: Run the rules, and rank what they find
    in: [metrics, details, events, highlights, contents, check_counts, check_proposals, labelled, leftovers, earlier]
    out: [findings]
    memo: [speech_memo]
    side: [draft, kept_metrics, corpus]
    params: [harness]
    rules: [findings]
  surroundings:
    doc: Look up what happened just before and after each example of a finding
    # The events change whenever the store gains something of the period.
    in: [findings, events]
    out: [surroundings]
    side: [store]
    rules: [prompts, skills, denials, block_marker, secrets]
  numbering:
    doc: Give each finding a number that no branch or worktree of the harness has for another
    always: true
    in: [findings, earlier]
    out: [numbering]
    memo: [numbers_memo]
    side: [draft, kept_metrics, all_drafts, all_metrics]
    params: [project, project_id, name, harness]
  patches:
    doc: Hold each finding's patch against the working tree, and try it on the period's calls
    in: [findings, numbering, checks, phrases, events, sources, layout]
    finds: "patches.patch:files_to_patch"
    out: [patches]
    memo: [trials_memo]
    side: [sessions, store]
    params: [project, also, harness, claude_dir, since, until, timezone]
    rules: [prompts, skills, denials, block_marker, secrets]
  summary:
    doc: Write the kept metrics file, with the verdicts on earlier findings
    # This step and `draft` ask for `block_labels` so that `doit -s` cannot pass the stop.
    in: [block_labels, sessions_checked, metrics, details, check_counts, check_proposals, labelled, leftovers, findings,
         numbering, earlier]
    out: [kept_metrics]
    side: [damaged_metrics]
    rules: [findings, verdicts]
  compare:
    doc: Set the numbers beside those of the earlier retros
    in: [kept_metrics, earlier]
    out: [comparison]
    params: [name]
    rules: [table, report, verdicts, findings]
  draft:
    doc: Write the draft, or refresh its generated blocks
    in: [block_labels, kept_metrics, comparison, labelled, findings, numbering, gaps, leftovers, contents, earlier,
         check_counts, check_proposals, patches, template, default_template, phrases]
    out: [draft]
    side: [corrections, correction_labels]
    clears: [hold]
    params: [project, project_id, name, harness, since, until, timezone, lang]
    rules: [draft, block_marker, hooks]
  report:
    doc: Write report.html and the message that closes a run
    in: [draft, kept_metrics, comparison, labelled, findings, numbering, gaps, leftovers, contents, earlier, details,
         check_counts, check_proposals, patches, surroundings, long_words, phrases, page_parts]
    out: [report, closing]
    side: [corrections, correction_labels]
    params: [project, project_id, name, harness, since, until, timezone, lang]
    rules: [report, draft, block_marker, hooks, excerpts]

# Each item of these lists must pass a function, `module:function`, that says what is wrong with it.
checked_items:
  table.rows: measures.catalogue:path_fault
  report.headline: measures.catalogue:path_fault

# The keys of these settings are the owner's own names, so a function reads each. Only a harness may set them.
read_by:
  checks: checks.reading:written_checks

# Only the user's own settings may set these: a cloned repository never chooses what a timer or a server does.
user_only: [watchdog, serve, bridge]

# Long lists of words belong to `rules` too, under the same keys, but stand in the files of this folder.
word_lists: "{package}/language/words"

rules:
  prompts:
    # Blocks that the client puts in front of what the owner typed.
    wrappers: [ide_opened_file, ide_selection, system-reminder, system_instruction, system-instruction]
    interruptions: ["[Request interrupted by user]", "[Request interrupted by user for tool use]"]
    # Messages that begin like this were written by the client.
    generated:
      - "Implement the following plan:"
      - "Another Claude session sent a message:"
      - "This session is being continued from a previous conversation"
      - "Caveat: The messages below were generated by the user while running local commands"

  skills:
    role: role

  subagents:
    tools: [Task, Agent]

  # Instructions in a form that can be counted, tried and enforced: see docs/checks.md.
  checks: {}

  # A hook refusal is a block when its message holds this text. Empty: every refusal is a block.
  block_marker: BLOCKED

  # Patterns are matched at the start of a tool's error result.
  denials:
    hook_patterns:
      - 'PreToolUse:\S+ hook (?:blocking )?error(?::| from command:)?'
      - 'Hook PreToolUse:\S+ denied this tool:?'
      - '\S+ operation blocked by hook:(?:\s+- )?'
      - 'Execution stopped by PreToolUse hook:?'
    classifier_patterns:
      - '.{0,80}denied by the Claude Code auto mode classifier'
    owner_patterns:
      - "The user doesn't want to (?:proceed with this tool use|take this action right now)"
      - 'Permission for this tool use was denied'
    rule_patterns:
      - '(?s)Permission to (?:use|read|edit|write) .* (?:has been|was) (?:auto-)?denied'
      - 'Claude requested permissions? to '
      - 'This (?:Bash |PowerShell )?command (?:requires approval|contains multiple operations)'
      - 'File is (?:in a directory that is denied|covered by an? \w+ deny rule)'
      - "Agent type '[^']*' has been denied by permission rule"

  # Characters kept of a candidate's text, of the agent's last reply and of its last action.
  excerpts: {text: 300, reply: 200, action: 200}

  # Patterns to redact besides the built-in ones. A group named `secret` narrows what is replaced.
  secrets:
    patterns: []

  store:
    # Processes that read transcripts. 0: one a core, as far as there is work for them.
    workers: 0

  corrections:
    # A prompt with a marker word is always a candidate. `own` is for the owner's additions to the word lists.
    words: {own: []}
    # Any other prompt is one when its score reaches this: the weights of its signals, less those that speak against
    # it, and the points that the learned model adds or takes away.
    threshold: 3
    weights:
      word: 2
      interruption: 3
      denial: 4
      rejects: 4
      blames: 4
      still-wrong: 4
      annoyed: 4
      asks-why: 3
      cites-instruction: 3
      undoes: 3
      forbids: 2
      redirects: 2
      doubts: 2
      finds-fault: 2
      objects: 1
      negates: 1
      agent-concedes: 3
      agent-undoes: 2
      after-a-stop: 2
      repeats-a-request: 2
      after-a-claim: 1
      cuts-in: 1
      curt: 1
    against: {opens-the-session: 8, approves: 1, proposes: 1, long: 2}
    # Words of the owner's own that make a prompt curt, and long.
    curt_up_to: 10
    long_from: 150
    # A request is repeated when it has this percentage of its words in common with an earlier one.
    repeat_percent: 60

  detector:
    # How much of the learned model's points goes into a score. At 0 the signals decide alone; `process` is the same.
    learned_percent: 100
    # "Clear context and implement" is recorded as a denial of one of these tools that ends the session.
    plan_tools: [ExitPlanMode]

  # A prompt to reread has a verb and an object with at most `words_between` words between them.
  reread:
    verbs: {own: []}
    objects: {own: []}
    words_between: 5

  code:
    # Without .claude/code-paths, code is whatever lies under a folder of this name.
    folders: [src]
    read_tools: [Read]
    search_tools: [Grep, Glob]
    shell_tools: [Bash]
    explore_tools: [codegraph_explore]

  hooks:
    # The harness's own settings files for the client, from its root. Local, user and plugin hooks are found without this.
    settings: [.claude/settings.json]
    # Files of the harness that the hooks need besides those that their scripts name, as globs.
    files: []
    # Seconds, for a handler that sets no timeout of its own.
    timeout: 30

  leftovers:
    # Branches that live on after a merge, as globs. The default branch always does.
    keep: [main, master, develop]
    # A branch with no commit of its own is just started until the default branch has gone on this many days.
    started_days: 30
    fetch_timeout: 60

  publish:
    # gitea (also for Forgejo), github, or empty to go by the remote's host.
    forge: ""

  # Where `bridge push` puts the backlog. A harness may name only a project that the user's own settings name too.
  jira: {project: "", issue_type: Task, done_status: Done}

  bridge:
    # From an agent's last Jira call to the start of its next command.
    pause_seconds: 10
    # Jira projects that a harness may choose, besides the user's own jira.project.
    projects: []

  serve:
    host: 127.0.0.1
    port: 8787
    # Further names by which the server is reached. Any other Host header is refused.
    names: []

  watchdog:
    # Only sessions in these folders, or below them, are redelegated.
    folders: []
    # A program and its arguments, run in the session's folder. {session} and {folder} are filled in.
    dispatch: [claude, -p, --resume, "{session}", "Your last run was cut short. Check where the work stands, and go on."]
    # Seconds. A Bash call or an API request may be silent for ten minutes, and a request is retried.
    stall_after: 1800
    rapid_refail_window: 180
    backoff_duration: 1800
    max_redelegations_per_cycle: 3
    # Redelegations with no progress before the session is escalated.
    max_attempts: 4
    # A session that stalled longer ago is reported, and not started.
    max_age_days: 3
    keep_days: 14
    telegram: {chat: "", api: "https://api.telegram.org"}

  findings:
    # Each is a file in findings/rules/. A finding needs `count` cases in `sessions` sessions.
    # Findings are ranked by the weight times their cost, and a weight of 0 turns a rule off.
    rules:
      corrections:         {count: 2, sessions: 1, weight: 10}
      false-blocks:        {count: 1, sessions: 1, weight: 10}
      repeated-request:    {count: 3, sessions: 3, weight: 5}
      repeated-correction: {count: 3, sessions: 3, weight: 6}
      broken-rule:         {count: 3, sessions: 2, weight: 5}
      failing-call:        {count: 3, sessions: 3, weight: 5}
      late-check:          {count: 3, sessions: 3, weight: 5}
      stale-instruction:   {count: 1, sessions: 1, weight: 5}
      # Instructions that never load are the cause of other findings.
      unloaded:            {count: 1, sessions: 1, weight: 20}
      unread-document:     {count: 3, sessions: 3, weight: 5}
      thin-instructions:   {count: 5, sessions: 3, weight: 5}
      slow-hook:           {count: 3, sessions: 2, weight: 5}
      failing-hook:        {count: 3, sessions: 2, weight: 5}
      doubled-hook:        {count: 1, sessions: 1, weight: 5}
      dead-hook:           {count: 1, sessions: 1, weight: 5}
      blocking-hook:       {count: 3, sessions: 3, weight: 5}
      debug-hook:          {count: 3, sessions: 3, weight: 5}
      refused-work:        {count: 3, sessions: 3, weight: 5}
      repeated-block:      {count: 3, sessions: 2, weight: 5}
      classifier-denials:  {count: 3, sessions: 2, weight: 5}
      owner-denials:       {count: 3, sessions: 2, weight: 5}
      destructive-call:    {count: 1, sessions: 1, weight: 5}
      start-context:       {count: 3, sessions: 1, weight: 5}
      long-instructions:   {count: 3, sessions: 3, weight: 5}
      left-out-output:     {count: 2, sessions: 2, weight: 5}
      memory-index:        {count: 1, sessions: 1, weight: 5}
      stalls:              {count: 3, sessions: 1, weight: 20}
      rereads:             {count: 3, sessions: 2, weight: 5}
      leftovers:           {count: 2, sessions: 1, weight: 5}
      unnamed-subagents:   {count: 3, sessions: 1, weight: 5}
      unused-codegraph:    {count: 20, sessions: 1, weight: 5}
      # These raise no new finding. They keep up those that an earlier release raised.
      failing-command:     {count: 3, sessions: 2, weight: 5}
      similar-corrections: {count: 2, sessions: 2, weight: 5}
    # What one of each counts for in a finding's cost. `session` is for each session that met it.
    rates: {prompt: 4, failed_call: 3, minute: 1, dollar: 4, session: 1, breach: 2}
    # Findings in a draft, and those of one rule, unless labels gave them.
    most: 10
    per_rule: 4
    examples: 3
    # Trouble has stopped when so many sessions in a row were spared it, and chance would do that this seldom.
    stopped: {sessions: 5, percent: 10}
    # A rule is often broken from this share of its chances on.
    broken_rule: {percent: 10}
    # A hook is slow if its usual run or its time in a session passes these seconds, and it took so many minutes.
    slow_hook: {run_seconds: 5, session_seconds: 35, minutes: 1}
    # The median has grown by both of these since the last retro.
    start_context: {percent: 20, tokens: 5000}
    # Of one file that every session loads. The client warns from this size on.
    long_instructions: {characters: 40000}
    # The client loads no more of MEMORY.md.
    memory_index: {lines: 200, bytes: 25000}
    # Explore calls are under this share of all reading.
    codegraph: {percent: 10}
    similar:
      # For `similar-corrections`: a candidate belongs to a group when they share this much of their words.
      # `compared` and `groups` are accepted, and have no effect.
      compared: 300
      percent: 40
      groups: 5
      common_words: {own: []}
    # Additions to the word lists by which requests are recognised.
    words: {filler: {own: []}, steps: {own: []}}

  verdicts:
    # With fewer sessions in either period, or fewer independent events to expect in it, there is too little data.
    sessions: 5
    events: 3
    # A size or a median that moves by less has not clearly changed.
    least_percent: 5
    # With more of its candidates unlabelled, a period's count of corrections is only a floor.
    unlabelled_percent: 20

  report:
    # The numbers at the top. They also get a trend each, and the end of a run says which moved most.
    headline: [metrics.corrections.candidates, metrics.interruptions, metrics.owner_denials, metrics.hook_blocks.total,
               metrics.false_blocks.false, metrics.tool_calls.total, metrics.tokens.output, metrics.start_context.median]
    # Rows shown of models, tools and hooks; the rest are added up.
    bars: 10
    # The strongest candidates that the page holds.
    candidates: 2000

  draft:
    # Unlabelled candidates shown in the draft; corrections.json has all of them.
    candidates: 12
    # Leftovers, and cases that the hooks get wrong, shown in the draft.
    rows: 30

  table:
    # Rows shown of each breakdown; the rest are added up.
    top: 5
    # A list of paths in the metrics file. Left empty, it is the choice of the catalogue of metrics.
    rows:
