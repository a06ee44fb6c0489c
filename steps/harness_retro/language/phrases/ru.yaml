# The keys are those of en.yaml, of the catalogue of metrics and of the rules. A noun has three forms: for 1, for 2 and for 5.
numbers:
  thousands: " "
  decimal: ","
  percent: "{value} %"
  points: "{value} п. п."
  dollars: "{value} $"

grammar:
  plurals: ['(.*[^1])?1', '(.*[^1])?[234]', '.*']
  sizes: [Б, КБ, МБ, ГБ]
  nouns:
    block: [блокировка, блокировки, блокировок]
    block_of: [блокировки, блокировок, блокировок]
    call: [вызов, вызова, вызовов]
    candidate: [кандидат, кандидата, кандидатов]
    candidate_of: [кандидата, кандидатов, кандидатов]
    case: [случай, случая, случаев]
    file: [файл, файла, файлов]
    label: [метка, метки, меток]
    launch: [запуск, запуска, запусков]
    launch_of: [запуска, запусков, запусков]
    read: [чтение, чтения, чтений]
    leftover: [хвост, хвоста, хвостов]
    line: [строка, строки, строк]
    prompt: [промпт, промпта, промптов]
    refusal: [отказ хука, отказа хуков, отказов хуков]
    session: [сессия, сессии, сессий]
    session_in: [сессии, сессиях, сессиях]
    session_of: [сессии, сессий, сессий]
    time: [раз, раза, раз]
    token: [токен, токена, токенов]
    turn: [ход, хода, ходов]
    turn_of: [хода, ходов, ходов]
  idioms: {1 time: один раз, 2 time: дважды}

headings:
  title: Ретро
  numbers: Цифры
  hooks: Хуки
  leftovers: Хвосты
  findings: Находки
  corrections: Поправки владельца
  worked: Что сработало
  backlog: Бэклог
  decisions: Решения владельца
  unmeasured: Что не измерялось

header:
  project: "**Проект:** {project}"
  period: "**Период:** {period} ({timezone}); записи есть с {first} по {last}"
  open: "с {since}"
  closed: "с {since} по {until}"
  sources: "**Источники:** {sessions:session}, {size} транскриптов в {folders}"
  stored_only: "только из хранилища событий: {count:session}"
  more: "и ещё {count}"
  previous: "**Прошлое ретро:** {retro}"
  no_previous: "**Прошлое ретро:** сравнивать пока не с чем, сохранённых метрик этого проекта нет"

in_short:
  work: "Вы написали {prompts:prompt}, агент сделал {turns:turn} и {calls:call} инструментов."
  subagents: "Запусков сабагентов — {count}."
  subagents_unnamed: "Запусков сабагентов — {count}, из них без указания модели — {unnamed}."
  subagents_all_unnamed: "Запусков сабагентов — {count}, модель ни разу не указана."
  stops: "Вы {stops}."
  interruptions: "прервали агента {count:time}"
  owner_denials: "отклонили {count:call}"
  and: " и "
  no_stops: "Вы ни разу не прервали агента и не отклонили ни одного вызова."
  false_blocks: "Хуки заблокировали {blocks:call}, из них напрасно — {false}."
  true_blocks: "Хуки заблокировали {blocks:call}; ложных блокировок в разметке нет."
  no_blocks: "Хуки ничего не блокировали."
  start: "Стартовый контекст типичной сессии — {tokens:token}."

table:
  metric: Метрика
  now: Сейчас
  previous: Прошлое ретро
  change: Разница
  others: "остальные ({count})"
  different_mark: считалось иначе
  different: "Правила подсчёта этой метрики между двумя ретро изменились, поэтому значения несопоставимы."
  removed_mark: метрика снята
  removed: "В прошлом ретро эта метрика была, в нынешнем её нет."

metrics:
  sources.sessions: Сессии
  sources.stored_only: Сессии только из хранилища событий
  sources.bytes: Объём транскриптов
  sources.bad_lines: Битые строки
  metrics.prompts: Промпты владельца
  metrics.interruptions: Прерывания
  metrics.corrections.candidates: Поправки владельца, кандидаты
  metrics.corrections.confirmed: Поправки владельца, подтверждённые
  metrics.reread_prompts: Промпты «перечитай память/контекст»
  metrics.hook_blocks.total: Блокировки хуков
  metrics.hook_blocks.unmarked: Отказы хуков без маркера
  metrics.false_blocks.false: Ложные блокировки
  metrics.false_blocks.share: Ложные блокировки, доля
  metrics.false_blocks.fixed: Ложные блокировки, исправлено
  metrics.false_blocks.still_false: Ложные блокировки, ещё ложные
  metrics.false_blocks.unacknowledged: Ложные блокировки, не признано
  metrics.classifier_denials.total: Отказы классификатора
  metrics.owner_denials: Отказы владельца
  metrics.rule_denials: Отказы по правилам разрешений
  metrics.tool_errors: Ошибки инструментов
  metrics.cost_usd.total: Стоимость по прейскуранту
  metrics.cost_usd.by_model: Стоимость по прейскуранту
  metrics.hook_runs.total: Запуски хуков
  metrics.hook_runs.failed: Запуски хуков с ошибкой
  metrics.hook_runs.timed_out: Запуски хуков, прерванные по времени
  metrics.hook_runs.seconds: Секунды в хуках
  metrics.hook_runs.by_hook: Запуски хуков
  metrics.turns: Ходы модели
  metrics.tool_calls.total: Вызовы инструментов
  metrics.subagents.total: Запуски сабагентов
  metrics.skills: Вызовы skills
  metrics.roles: Сессии
  metrics.tool_calls.by_tool: Вызовы инструментов
  metrics.subagents.by_model: Запуски сабагентов
  metrics.hook_blocks.by_hook: Блокировки хуков
  metrics.classifier_denials.by_reason: Отказы классификатора
  metrics.codegraph.code_reads: Чтения кода
  metrics.codegraph.explore: Вызовы codegraph explore
  metrics.codegraph.explore_share: Доля codegraph explore в чтениях
  metrics.codegraph.init: Команды codegraph init
  metrics.start_context.median: Стартовый контекст в токенах, медиана
  metrics.start_context.min: Стартовый контекст, минимум
  metrics.start_context.max: Стартовый контекст, максимум
  metrics.compactions: Компакции
  metrics.tokens.input: Токены ввода
  metrics.tokens.output: Токены вывода
  metrics.tokens.cache_read: Токены чтения кэша
  metrics.tokens.cache_write: Токены записи кэша
  metrics.memory.index_bytes: Память, размер MEMORY.md
  metrics.memory.index_lines: Память, строк в MEMORY.md
  metrics.memory.files: Память, файлы
  metrics.memory.bytes: Память, общий объём
  metrics.false_blocks.blocks: Блокировки хуков
  metrics.false_blocks.by_hook: Ложные блокировки по хукам
  metrics.leftovers.by_kind: Хвосты
  metrics.leftovers.total: Хвосты
  metrics.corrections.by_kind: Поправки этого вида
  metrics.repeats.by_key: Случаи
  metrics.watchdog.stalls: Остановки сессий
  metrics.watchdog.redelegations: Перезапуски сессий
  metrics.watchdog.escalations: Эскалации
  metrics.watchdog.seconds_lost_to_limits: Потеряно на лимитах, секунд

parts:
  metrics.roles/named: "роль {name}"
  metrics.roles/none: роль не выбрана
  metrics.subagents.by_model/named: "модель {name}"
  metrics.subagents.by_model/none: модель не указана
  metrics.hook_blocks.by_hook/none: хук не назван
  metrics.classifier_denials.by_reason/none: причина не указана

hooks:
  hook: Хук
  blocks: Блокировок
  "false": Ложных
  share: Доля
  fixed: Исправлено
  still_false: Ещё ложных
  unacknowledged: Не признано
  no_blocks: "За период блокировок хуков нет."
  legend: "Ложная блокировка *исправлена*, если нынешние хуки пропускают вызов. Иначе она *ещё ложная*, когда в метке есть `known`, а без него *не признана*, и тогда `harness-retro hooks test` падает."
  all_pass: "В корпусе {cases:case}, и нынешние хуки нигде не ошибаются."
  differing: "В корпусе {cases:case}, расхождений с нынешними хуками — {count}:"
  case: Случай
  call: Вызов
  expected: Ожидается
  got: Сейчас
  known: Известно как
  more: "И ещё {count}; полный список выводит `harness-retro hooks test`."
  now_pass: "Эти случаи уже проходят, уберите `known` из их меток: {ids}."

leftovers:
  none: "Завершённые задачи хвостов не оставили."
  not_measured: "Не измерялось; причина указана в списке неизмеренного."
  total: "От завершённых задач: {count:leftover} ({totals})."
  run_in: "Выполняйте подсказки сверху вниз, в {repo}."
  run: "Выполняйте подсказки сверху вниз."
  repo: Репозиторий
  kind: Вид
  item: Что
  why: Почему
  hint: Подсказка
  more: "И ещё {count}; полный список выводит `harness-retro leftovers`."
  last_fetch: "Ветки на сервере показаны на момент последнего fetch. Удаление ветки удалит и то, что отправили в неё позже, поэтому сначала проверьте с `--fetch`."

leftover-kinds:
  checkout: основной checkout
  sdd-workspace: SDD workspace
  worktree: worktree
  local-branch: локальная ветка
  remote-branch: ветка на сервере
  openspec-change: OpenSpec change

leftover-whys:
  merged: ветка слита
  squashed-or-rebased: ветка слита через squash или rebase
  upstream-gone: upstream удалён, слияние не найдено
  prunable: каталога больше нет
  stranded-commit: каталога больше нет, а его коммита нет ни в одной ветке
  ignored-files: задача завершена, но удаление сотрёт игнорируемые файлы
  in-a-worktree: задача завершена, но в её worktree есть игнорируемые файлы
  no-active-task: нет активной задачи
  not-archived: не в архиве
  behind: отстал
  dirty: есть незакоммиченные изменения
  behind-and-dirty: отстал, есть незакоммиченные изменения
  diverged: разошёлся с сервером
  diverged-and-dirty: разошёлся с сервером, есть незакоммиченные изменения

leftover-gaps:
  absent: "**Хвосты в {repo}.** Этой папки нет на этой машине."
  no-repository: "**Хвосты в {repo}.** Это не репозиторий git, и таблицы репозиториев в `CLAUDE.md` там нет."
  no-remote: "**Хвосты в {repo}.** У репозитория нет remote с именем `origin`."
  no-default-branch: "**Хвосты в {repo}.** Основная ветка сервера здесь неизвестна; выполните там `git fetch origin` и `git remote set-head origin --auto`."
  unreadable: "**Хвосты в {repo}.** Прочитать не удалось: {detail}."
  fetch-failed: "**Нынешнее состояние сервера для {repo}.** Fetch не удался, ветки взяты на момент прошлого: {detail}."
  not-fetched: "**Нынешнее состояние сервера.** Хвосты найдены по последнему fetch; новый делает флаг `--fetch`."

findings:
  none: "За период ничто не повторялось настолько, чтобы стать находкой."
  none_new: "Новых находок нет."
  add: "Чтобы добавить свою, напишите заголовок: {heading}"
  some: "Самые весомые идут первыми. Текст между маркерами `retro` обновляется при каждом запуске; свои выводы пишите вне их."
  still_open: "Открыты с прошлых ретро и встретились снова:"
  lapsed: "_Данные больше не подтверждают эту находку._"
  back: "Раньше её уже закрывали как {id}."
  change: "**Что изменить:** {change}"

rule-false-blocks:
  title: "Ложные блокировки: {subject}"
  unnamed: неназванный хук
  counts: "Хук ошибся в {count} из {out_of:block_of}, в {sessions:session_in}."
  counts/all: "Хук заблокировал {count:call} в {sessions:session_in} и ни разу не был прав."
  example: "{when}, {call}: {why} (случай {id}{today})"
  fixed: ", исправлена"
  still_false: ", ещё ложная"
  unacknowledged: ", не признана"
  note: "В регрессионном корпусе {corpus} теперь {cases:case}."
  change: "Сужайте условие хука, пока `harness-retro hooks test` не пропустит эти случаи; верные блокировки корпуса не дадут ослабить его слишком сильно."
  action: "Исправить {subject}, чтобы он пропускал эти вызовы"

rule-corrections:
  title: "Поправка повторяется: {subject}"
  counts: "Вы делали эту поправку {count:time} в {sessions:session_in}."
  change: "Запишите то, что приходится повторять, строкой в `CLAUDE.md` или шагом нужного skill. Если это уже записано, нужен хук."
  action: "Устранить причину поправки «{subject}»: инструкцией, skill или хуком"

rule-similar-corrections:
  title: "Похоже, поправка повторяется (не подтверждено): {subject}"
  counts: "Эти слова встретились у {count:candidate_of} в {sessions:session_in}. Группа собрана только по формулировкам, разметки у неё нет."
  change: "Если это одна поправка, разметьте кандидатов одним видом и запишите её строкой в `CLAUDE.md`. Если нет, пометьте их `skip`."
  action: "Подтвердить поправки про «{subject}» и превратить их в инструкцию"

rule-repeated-block:
  title: "Агент раз за разом упирается в одну блокировку: {subject}"
  counts: "Хук отказал с этим сообщением {count:time} в {sessions:session_in}."
  example: "{when}, {call}"
  change: "Агент узнаёт об этом правиле, только нарушив его. Запишите правило в `CLAUDE.md`, а в сообщении хука скажите, что делать вместо этого."
  action: "Сообщать агенту правило заранее: {subject}"

rule-classifier-denials:
  title: "Классификатор раз за разом отклоняет {subject}"
  counts: "Режим auto отклонил такой вызов {count:time} в {sessions:session_in}."
  example: "{when}, {call}"
  change: "Если эти вызовы нужны, добавьте для них узкое правило в `permissions.allow` в `.claude/settings.json`. Если нет, напишите в `CLAUDE.md`, что их делаете вы."
  action: "Разрешить {subject} в настройках или запретить агенту попытки"

rule-owner-denials:
  title: "Вы раз за разом отклоняете {subject}"
  counts: "Вы отклонили такой вызов {count:time} в {sessions:session_in}."
  change: "Запишите причину в `CLAUDE.md`, чтобы агент перестал спрашивать. Если ответ всегда «нет», добавьте правило в `permissions.deny` в `.claude/settings.json`."
  action: "Записать, когда {subject} не нужен"

rule-failing-command:
  title: "Команды падают одинаково: {subject}"
  counts: "Это случилось {count:time} в {sessions:session_in}: каждая сессия выясняет это заново."
  example: "{when}, {call}"
  change: "Запишите рабочую команду и каталог запуска в `CLAUDE.md` или в скрипт. Если не хватает программы, установите её или назовите там замену."
  action: "Избавить агента от {subject}: записать рабочую команду"
  title/unexplained: "Одна команда раз за разом падает: {subject}"
  counts/unexplained: "Она упала {count:time} в {sessions:session_in}. Её вывод не хранится, причины могут быть разными."
  change/unexplained: "Если ей не хватает подготовки, каталога или флага, запишите это в `CLAUDE.md` или в скрипт. Если это проверка, которая ловит одну и ту же оплошность, запишите там само правило. Тест, который находит новые ошибки, менять не нужно."
  action/unexplained: "Выяснить, почему {subject} так часто падает"
  title/wrong-folder: "Агент теряет текущий каталог"
  change/wrong-folder: "Shell остаётся там, где его оставил прошлый вызов. Задайте `CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR=1` в `env` файла `.claude/settings.json`, чтобы каждый вызов начинался в корне проекта, или попросите в `CLAUDE.md` писать абсолютные пути."
  action/wrong-folder: "Начинать каждый вызов shell в корне проекта"

rule-start-context:
  title: "Стартовый контекст вырос"
  counts: "Медиана {sessions:session_of} — {now:token}; в прошлом ретро было {before}."
  example: "{when}: {tokens:token}"
  change: "Посмотрите через `/context` в новой сессии, что загружается. Перенесите редко нужные части `CLAUDE.md` в skills и отключите MCP-серверы, которые проекту не нужны. Контекст может вырасти и от смены модели или версии клиента."
  action: "Найти, что выросло в стартовом контексте, и сократить"

rule-memory-index:
  title: "MEMORY.md длиннее, чем загружает клиент"
  counts: "В нём {lines:line} и {bytes}. В сессию попадают только первые {most_lines:line} или {most_bytes}, остального агент не видит."
  change: "Оставьте в `MEMORY.md` по строке на тему, подробности вынесите в соседние файлы, устаревшее удалите."
  action: "Сократить MEMORY.md: предел — {most_lines:line} и {most_bytes}"

rule-rereads:
  title: "Агенту приходится говорить, что перечитать"
  counts: "Вы отсылали его к памяти, контексту или документу {count:time} в {sessions:session_in}."
  example: "{when}"
  change: "Подключите то, на что приходится указывать, в `CLAUDE.md` через `@путь` или выводите хуком `SessionStart`: он срабатывает и после компакции."
  action: "Загружать при старте сессии то, что приходится просить перечитать"

rule-unnamed-subagents:
  title: "Сабагенты запускаются без модели"
  counts: "Модель не указана в {count} из {out_of:launch_of}, в {sessions:session_in}. Если её нет и в определении, сабагент берёт модель сессии."
  counts/all: "Модель не указана ни в одном из {count:launch_of}, в {sessions:session_in}. Если её нет и в определении, сабагент берёт модель сессии."
  example: "{when}: {count:launch}"
  change: "Напишите в `CLAUDE.md`, что при каждом запуске нужно передавать `model`, и какая модель подходит для поиска, ревью и реализации. Если нужна модель сессии или она задана в ваших определениях в `.claude/agents/`, менять ничего не надо."
  action: "Указывать модель при каждом запуске сабагента"

rule-unused-codegraph:
  title: "Код читается, а codegraph простаивает"
  counts: "Агент читал код {count:time} в {sessions:session_in}, а к codegraph обратился {explore:time}."
  example: "{when}: {count:read}"
  change: "Напишите в `CLAUDE.md` и в определениях сабагентов, что вопрос о коде начинается с `codegraph explore`. Проверьте, что индекс есть и в worktree."
  action: "Сделать codegraph первым шагом чтения кода"

rule-leftovers:
  title: "Завершённые задачи оставляют хвосты"
  counts: "В репозиториях {count:leftover}."
  example: "{kind} {item}"
  change: "Уберите их по подсказкам из раздела «Хвосты». Затем завершайте skill закрытия задачи командой `harness-retro leftovers` и включите на сервере удаление ветки после merge."
  action: "Убрать хвосты и добавить это в закрытие задачи"

rule-stalls:
  title: "Сессии раз за разом встают"
  counts: "Watchdog видел остановку работы {count:time} в {sessions:session_in}."
  example: "{when}"
  change: "Если дело в лимитах, запускайте меньше сессий сразу или дайте сабагентам модель дешевле. При падениях и молчании найдите последний вызов в транскрипте сессии и задайте ему таймаут."
  action: "Устранить самую частую причину остановок"

corrections:
  none: "За период нет промптов, прерываний или отказов, похожих на поправку."
  confirmed: "Из {total:candidate_of} подтверждено поправок: {confirmed}, отклонено: {skipped}."
  kind: "**{kind}**, {count:time}"
  see_finding: "{title}: см. {finding}."
  see_finding_and: "{title}: см. {finding}, а также:"
  waiting: "**Без разметки: {count:candidate}**, самые сильные сверху. Не каждый кандидат — поправка."
  waiting_some: "**Без разметки: {count:candidate}.** Не каждый кандидат — поправка. Вот самые сильные, без повторов:"
  how_to_label: "Чтобы подтвердить поправку, укажите для её id вид в {labels}, например {example}, и запустите ретро снова. Сами id есть в исходном тексте этой страницы, а все кандидаты — в {candidates}."

candidate:
  when: "{time}, сессия {session}"
  prompt: "после {action} вы написали"
  prompt_alone: "вы написали"
  interruption: "вы прервали агента после {action}"
  interruption_alone: "вы прервали агента"
  denial: "вы отклонили {action}"
  denial_alone: "вы отклонили вызов"
  then_wrote: ", затем написали"

worked:
  first: "Это первое ретро проекта: прошлых изменений для оценки нет."
  no_findings: "В ретро {retro} не было находок, за которыми нужно следить."
  method: "*Тогда* — ретро, в котором появилась находка. Вердикт сравнивает частоты с учётом разброса между сессиями. Он говорит, что число изменилось, но не почему."
  commits: "Коммиты обвязки, в которых названа находка:"
  finding: Находка
  backlog: Бэклог
  watched: Метрика
  then: Тогда
  now: Сейчас
  verdict: Вердикт
  done: сделано
  open: открыто
  count_in: "{rate} ({count} / {size})"

verdicts:
  improved: "**стало лучше**"
  worse: "**стало хуже**"
  no-clear-change: без явных изменений
  too-little-data: мало данных

lacks:
  few-sessions: мало сессий
  few-events: мало случаев
  not-measured: измерено не в обоих ретро
  no-such-metric: такой метрики нет
  overlap: периоды пересекаются
  no-rate: эта метрика не частота
  no-variation: её разброс не сохранён
  counted-differently: считалось иначе
  unlabelled: кандидаты не размечены

per:
  prompt_1: на промпт
  prompt_100: на 100 промптов
  call_1000: на 1000 вызовов
  session_1: на сессию

backlog:
  plain: "Изменения обвязки записывайте здесь пунктами с флажком. Неотмеченный пункт перейдёт в следующее ретро."
  carried: "Сначала идут открытые пункты ретро {retro}. Неотмеченный пункт перейдёт в следующее ретро."
  jira: "В Jira: {keys}."

decisions:
  note: "_Раздел заполняется на ревью PR._"

unmeasured:
  early_days: "**Дни до {day}.** Более ранних записей нет ни в транскриптах, ни в хранилище событий. Если работа тогда шла, клиент их уже удалил: см. его настройку `cleanupPeriodDays`, по умолчанию 30 дней. Запускайте `harness-retro archive` чаще."
  bad_lines: "**Битые строки.** Пропущено (не JSON, слишком длинные или слишком глубокие): {count:line}."
  unreadable: "**Нечитаемые транскрипты.** Не учтено полностью или частично: {count:file} ({names})."
  rough_turns: "**Токены вывода {count:turn_of}.** Клиенты с 2.1.1 по 2.1.50 писали вместо них заглушки, поэтому сумма занижена."
  powershell_calls: "**Чтение кода через PowerShell.** Разбираются только команды Bash; вне подсчёта {count:call}."
  sessions_without_start: "**Стартовый контекст {count:session_of}.** Его нет у сессии, которая началась до периода, как форк или после компакции либо обошлась без ходов модели."
  sessions_without_log: "**Запуски хуков и аргументы вызовов: {count:session}.** Прежний выпуск сохранил сессии без них, а транскриптов уже нет. Их стоимость — оценка снизу: каждая запись в кэш учтена по меньшей из двух цен."
  unpriced: "**Стоимость {models}.** Цена неизвестна, поэтому эти токены в сумму не вошли."
  other_folders: "**{count:session} в других папках, похожих на этот репозиторий:** {folders}. Если они относятся к проекту, добавьте их флагом `--also` или настройкой `also`."
  project_is_absent: "**`.claude/code-paths` проекта.** Проекта нет на этой машине, поэтому кодом считается всё, что лежит в {folders}."
  memory_is_absent: "**Память.** Рядом с транскриптами проекта нет каталога памяти, отсюда нули."
  unmarked: "**{count:refusal} без слова {marker}.** Блокировками считаются и выгружаются только отказы с ним. Чтобы учесть остальные, добавьте `block_marker: \"\"` в `.claude/harness-retro.yaml`."
  unlabelled: "**Какие кандидаты — настоящие поправки.** Без разметки: {count:candidate}."
  unused_labels: "**{count:label} поправок.** Не учтено: такого кандидата в периоде нет либо в метке нет ни `kind`, ни `skip`."
  skipped_blocks: "**{count:block} с пометкой `skip`.** Такие блокировки входят в общее число, но не оценены и не попали в корпус."
  replay: "**Повторяют ли нынешние хуки ложные блокировки.** Корпус не прогонялся: в {files} нет настроек хуков. Если хуки заданы в другом файле, укажите его в настройке `hooks.settings`."
  unreplayable: "**{count:case} корпуса.** Прогнать можно только хуки типа `command` и только на записанном вызове."
  harness_missing: "**Файлы обвязки, которых здесь нет:** {files}. На них ведёт импорт или ссылка."
  harness_unreadable: "**Файлы обвязки, которые не удалось открыть:** {files}."
  harness_broken: "**Повреждённые файлы обвязки:** {files}. Повреждённая часть не учтена."
  harness_not_utf8: "**Файлы обвязки не в кодировке UTF-8:** {files}. Сохраните их в UTF-8."
  harness_too_large: "**Файлы обвязки больше 1 МБ:** {files}. Они не прочитаны."
  harness_outside: "**Файлы, которые обвязка берёт извне:** {files}. Импорты и ссылки за пределы репозитория не читаются, кроме инструкций в вашей папке клиента."
  harness_private: "**Файлы обвязки, в которых могут быть секреты:** {files}. На них ведёт импорт или ссылка, но они не прочитаны."
  forge: "**Сторона Gitea чеклиста закрытия.** К Gitea и GitHub запросов не было, поэтому неизвестно, закрыты ли issues и PR."

report:
  skip: Перейти к находкам
  theme: Тёмная тема
  headline: Главные цифры
  against: "Разница: {change}"
  in_all: "Всего: {change}"
  none_before: В прошлый раз тоже не было
  clearly_up: явный рост
  clearly_down: явное снижение
  unclear: без явных изменений
  no_findings: За период ничто не повторялось настолько, чтобы стать находкой.
  open_since: "открыта с {retro}"
  trends: Динамика
  one_retro: Динамика появится со второго ретро проекта.
  retro: Ретро
  activity: Активность
  days: Активность по дням
  day: День
  prompts: Промпты
  tokens: Токены по моделям
  cache: Токены чтения кэша по моделям
  model: Модель
  input: Ввод
  output: Вывод
  cache_read: Чтение кэша
  cache_write: Запись кэша
  tools: Вызовы инструментов
  tool: Инструмент
  calls: Вызовы
  blocks: Блокировки по хукам
  other_blocks: Верные или без оценки
  nothing: За период нет.
  as_table: Таблицей
  candidates: Кандидаты
  candidates_title: Кандидаты в поправки
  only_strongest: "На странице самые сильные: {shown} из {count:candidate_of}."
  filter: Фильтр
  filter_hint: Слова, сессия, признак или метка
  kind: Вид
  any: все
  prompt: промпт
  interruption: прерывание
  denial: отказ
  label: Метка
  unlabelled: без разметки
  confirmed: подтверждена
  skipped: отклонена
  process: О процессе
  score: вес
  when: Когда
  words: Что вы написали
  signals: Признаки
  after: после
  shown: "Показано {shown} из {count}"
  more: Показать ещё
  all_numbers: Все цифры

closing:
  period: "{period}: {sessions:session}, {prompts:prompt}, {calls:call} инструментов."
  moved: "Сильнее всего изменилось с {retro}:"
  move: "{label}: {before} -> {now} ({remark})"
  verdicts: "Прошлые находки: {tally}."
  findings: "Исправить в первую очередь:"
  more: "и ещё {count} в черновике"
  quiet: "Находок нет."
  draft: Черновик
  metrics: Метрики
  report: Отчёт
  next: "Дальше: {step}"
  mend: "хуки ошибаются, расхождений — {count}; их покажет `harness-retro hooks test`."
  label: "прочитайте черновик и разметьте настоящие поправки (кандидатов — {count}) в {labels}."
  publish: "прочитайте черновик, запишите выводы и выполните `harness-retro publish`."

publish:
  issue: "Ретро обвязки по сессиям Claude Code в проекте {project}. Черновик придёт в PR."
  pull: "Черновик — {draft}. Проверьте находки и бэклог и до merge заполните раздел «{decisions}»."

jira:
  source: "Из ретро {retro}."
  verdict: "Ретро {retro} о {id}: {verdict}."
  improved: "стало лучше"
  worse: "стало хуже"
  no-clear-change: "явных изменений нет"
  too-little-data: "данных пока мало"
  figures: "Показатель {watch} должен {direction}. Было: {before}. Стало: {now}."
  down: "снижаться"
  up: "расти"
  per: "на {unit}"
  none: "не измерено"

jira-units:
  prompt: промпт
  call: вызов
  session: сессию
  block: блокировку
  launch: запуск
  read: чтение
  turn: ход
