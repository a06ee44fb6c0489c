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
    chance_of: [возможности, возможностей, возможностей]
    case: [случай, случая, случаев]
    failed_call: [неудачный вызов, неудачных вызова, неудачных вызовов]
    file: [файл, файла, файлов]
    hook: [хук, хука, хуков]
    label: [метка, метки, меток]
    launch: [запуск, запуска, запусков]
    launch_of: [запуска, запусков, запусков]
    read: [чтение, чтения, чтений]
    leftover: [хвост, хвоста, хвостов]
    line: [строка, строки, строк]
    minute: [минута, минуты, минут]
    prompt: [промпт, промпта, промптов]
    refusal: [отказ хука, отказа хуков, отказов хуков]
    rule: [правило, правила, правил]
    session: [сессия, сессии, сессий]
    session_in: [сессии, сессиях, сессиях]
    session_of: [сессии, сессий, сессий]
    skill: [skill, skills, skills]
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

opening:
  first: "**Исправить в первую очередь**"
  nothing: "**Исправлять нечего.** За период ничто не повторялось настолько, чтобы стать находкой."
  more: "Примеры к ним и остальные находки ({count}) — в разделе «Находки»."
  patched: "Из остальных патч готов для {ids}."
  nothing_left: "**Исправлять больше нечего.**"
  mended: "Патч применён или пункт отмечен: {ids}."
  not_done: "Не отмечены как сделанные, {verdict}: {ids}."
  verdicts: "**Помогли ли прошлые изменения?**"
  moved: "{verdict}. {label}: {before} → {now}."

header:
  read: "**Что прочитано**"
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
  unmarked: "Хуки отклонили {calls:call} без маркера блокировки."
  start: "Стартовый контекст типичной сессии — {tokens:token}."

table:
  metric: Метрика
  now: Сейчас
  previous: Прошлое ретро
  change: Разница
  others: "остальные ({count})"
  zero: "**Ноль:** {metrics}."
  unmeasured: "**Не измерено:** {metrics}."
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
  metrics.checks: Проверки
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
  unmarked: "Хуки отклонили {calls:call} с сообщением без слова {marker}. Блокировками такие отказы не считаются, и размечать их не нужно."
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
  some: "Первыми идут те, что обходятся дороже всего. `harness-retro show ID` покажет, что происходило вокруг примера. Текст между маркерами `retro` обновляется при каждом запуске; свои выводы пишите вне их."
  still_open: "Открыты с прошлых ретро и встретились снова:"
  lapsed: "_Данные больше не подтверждают эту находку._"
  back: "Раньше её уже закрывали как {id}."
  hook_elsewhere: "Его нет ни в одном файле настроек, который здесь удалось прочитать. Где он зарегистрирован, покажет `/hooks`."
  hook_of_a_plugin: "Это хук плагина. Какого именно, покажет `/hooks`, а отключить плагин можно через `/plugin`."
  cost: "**Цена:** {cost}."
  breaches: "{calls:call} вопреки правилу"
  without: "затронуто сессий: {sessions}"
  lines: "В обвязке:"
  since: "{place}, с {day}"
  change: "**Что изменить:** {change}"
  where: "**См.:** {places}"
  times: "{name} — {times:time}"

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

rule-repeated-request:
  change/gate: "Сохраните самую полную из своих формулировок как {new_command} и набирайте эту команду, когда работа готова."
  note/written-since: "Строка ниже этого касается и появилась после вашей последней просьбы."
  title: "Вы раз за разом просите: «{request}»"
  counts: "Вы писали это, теми или иными словами, {count:time} в {sessions:session_in}."
  example: "{when}"
  note: "В инструкциях этого нет, и команды с подходящим названием не нашлось."
  change: "Сохраните самую полную свою формулировку, с точными командами, в {new_command}. Если это всегда нужно в один и тот же момент, назовите его в {file}, и агент справится без напоминания."
  action: "Сделать командой «{request}»"
  change/manner: "Пусть так будет по умолчанию: напишите в {file}, какие задачи нужно делать именно так."
  action/manner: "Сделать правилом по умолчанию «{request}»"
  note/written: "Строка ниже этого касается, но и после её появления вам пришлось просить {since:time}."
  change/written: "Перепишите эту строку так, чтобы в ней было сказано, когда агент обязан делать это без напоминания."
  action/written: "Добиться, чтобы агент сам выполнял «{request}»"
  note/unloaded: "Строка ниже говорит об этом, но клиент этот файл не загружает."
  change/unloaded: "Импортируйте этот файл в {file}, а сами шаги сохраните в {new_command}, чтобы запускать их одной командой."
  title/models: "Вы раз за разом говорите, какой модели поручить работу"
  counts/models: "Вы называли модель {count:time} в {sessions:session_in}: {models}."
  change/models: "Запишите в {file}, какая модель планирует, какая пишет код и какая делает ревью. Или опишите для каждой агента в `.claude/agents/`, со своей `model`."
  action/models: "Записать, какая модель какую работу делает"
  note/command: "Для этого есть {command}. Команда запускалась в {uses} из {sessions:session_of} с такой просьбой."
  change/command: "Напишите в {file}, когда агент обязан запускать {command} без напоминания. Если вы просите большего, чем делает эта команда, дополните её."
  action/command: "Запускать {command} без напоминания"
  title/pasted: "Вы раз за разом вставляете один промпт: «{request}»"
  counts/pasted: "Вы отправили почти один и тот же текст {count:time} в {sessions:session_in}."
  note/pasted: ""
  change/pasted: "Сохраните его в {new_command}, а изменяемую часть замените на `$ARGUMENTS`."
  action/pasted: "Превратить вставляемый промпт в команду"
  title/failure: "Вы раз за разом сообщаете о сбое, который агент мог увидеть сам: «{request}»"
  counts/failure: "Вы сообщали о нём {count:time} в {sessions:session_in}."
  note/failure: ""
  change/failure: "Назовите в {file} команду этой проверки и напишите, что работу нельзя сдавать и пушить, пока проверка не пройдёт. Закрепить это можно хуком `Stop` или pre-push."
  action/failure: "Добиться, чтобы агент сам запускал проверку перед сдачей работы"
  change/typed: "Набирайте вместо этого {command}. Если вы просите большего, чем делает эта команда, дополните её."
  action/typed: "Пользоваться {command}"
  line: "Делай это без напоминания, если задача позволяет: «{request}»"

rule-repeated-correction:
  note/written-since: "Строка ниже появилась после того, как вы сказали это в последний раз."
  change/written-since: "Проверьте, что в этой строке сказано то, что вы повторяли. Следующее ретро покажет, помогло ли это."
  title: "Вы раз за разом поправляете агента: «{correction}»"
  counts: "Похоже, это одна и та же поправка: {count:prompt} в {sessions:session_in}. Разметки у неё пока нет."
  example: "{when}"
  note: "В инструкциях нет строки с этими словами."
  change: "Добавьте её в {file} одной строкой и объясните причину."
  action: "Записать «{correction}»"
  note/written: "Строка ниже уже говорит об этом, но и после её появления вам пришлось повторить это {since:time}."
  change/written: "Одних слов оказалось мало. Закрепите это хуком или правилом в `permissions` либо перенесите строку в тот skill, при работе которого её нарушают."
  action/written: "Добиться соблюдения «{correction}»"
  title/topic: "Раз за разом ломается одно и то же: «{topic}»"
  counts/topic: "Вы сообщали о проблемах с этим {count:time} в {sessions:session_in}."
  change/topic: "Запишите в {file}, как это должно работать и отчего ломалось раньше, и поручите агенту добавить тест."
  action/topic: "Записать требования к «{topic}» и покрыть их тестом"
  line: "Пользователю не раз приходилось это повторять: «{correction}»"

rule-broken-rule:
  title: "Правило часто нарушается: «{rule}»"
  counts: "Проверка {name} нарушена в {count} из {chances:chance_of}, в {sessions:session_in}.{spared}"
  counts/ban: "Проверка {name} нарушена {count:time} в {sessions:session_in}."
  spared: " То, что предписывает {skill}, нарушением не считается."
  example: "{when}, {call}"
  note: "**Похоже, неправ агент:** вы не просили об этих вызовах, и против правила ничто не говорит."
  note/sometimes-kept: "**Похоже, неправ агент:** он соблюдал правило {kept:time}, значит, оно выполнимо, а о большинстве исключений вы не просили."
  note/denied: "**Похоже, неправ агент:** вы сами отклонили такой вызов."
  note/insisted: "**Похоже, неправ агент:** вы уже поправляли его из-за этого."
  note/asked: "**Похоже, неверно правило:** вызовов, о которых вы сами попросили, — {asked}."
  note/unworkable: "**Похоже, неверно правило:** то, чего оно требует, пробовали {tries:time}, и каждый раз неудачно."
  note/dead-letter: "**Похоже, неверно правило:** его почти никогда не соблюдают, а вы ни разу не возразили."
  note/unloaded: "**Правило не на месте:** клиент никогда не загружает его файл."
  change: "Одних слов не хватило. Зарегистрируйте стража: он отклонит такой вызов и скажет, что делать."
  action: "Сделать {name} обязательной"
  change/proposed: "Одних слов не хватило. Добавьте проверку в настройки вместе со стражем: он отклонит такой вызов и скажет агенту, что делать."
  change/enforced: "Страж уже зарегистрирован. Если вызовы всё равно проходят, посмотрите на них через `show` и убедитесь в `/hooks`, что он запускается."
  change/counted: "Страж не может потребовать вызов, который ещё впереди. Пусть этот вызов делает хук `PostToolUse` или `Stop`."
  change/asked: "Впишите своё исключение в строку и в проверку или удалите обе."
  action/asked: "Дописать исключение в правило проверки {name}"
  change/unworkable: "Исправьте команду в строке и в проверке или удалите обе."
  action/unworkable: "Исправить правило проверки {name}"
  change/dead-letter: "Удалите строку: она приучает к тому, что правила необязательны. Если правило всё же нужно, сделайте его обязательным."
  action/dead-letter: "Убрать правило проверки {name} или сделать его обязательным"

rule-failing-call:
  example/wrong-folder: "{when}, в {folder}: {call}"
  title: "Вызовы раз за разом падают с ошибкой {name}"
  counts: "Это случилось {count:time} в {sessions:session_in}: каждая сессия выясняет это заново.{unseen}{during}"
  unseen: " В {hidden} из этих случаев код выхода скрыл конвейер или следующая команда."
  during: " В {in_skill} из этих случаев шла работа по {skill}."
  example: "{when}, {call}"
  note/remedy: "Что сработало следом: {remedy}"
  change: "Устраните причину или добавьте в {file} строку с этой ошибкой и рабочим вариантом вызова."
  action: "Избавить агента от {name}"
  change/prescribed: "Так предписывает сама обвязка. Впишите в эту строку рабочий вариант."
  action/prescribed: "Исправить строку, которая предписывает {name}"
  title/bad-option: "Агент раз за разом пробует {name}, а такой опции здесь нет"
  change/bad-option: "Напишите в {file}, что {name} здесь не работает и чем это заменить."
  title/missing-program: "Агент раз за разом вызывает {name}, а эта программа не установлена"
  change/missing-program: "Установите {name} или назовите замену в {file}."
  title/missing-task: "Агент раз за разом запускает {name}, а такой задачи нет"
  change/missing-task: "Перечислите в {file} настоящие задачи проекта или добавьте {name} как второе имя нужной."
  title/missing-file: "Агент раз за разом ищет {name}, а такого файла нет"
  change/missing-file: "Напишите в {file}, где он на самом деле, и исправьте всё, что ещё указывает на старое место."
  title/timeout: "{name} раз за разом не укладывается в лимит времени"
  change/timeout: "Напишите в {file}, что {name} нужно запускать в фоне, или укажите, с каким `timeout`."
  title/tool: "Инструмент раз за разом падает: {name}"
  change/tool: "Почините или отключите сервер этого инструмента. Если агент вызывает его неверно, опишите правильный вызов в {file}."
  title/inline-script: "Скрипты для {name} раз за разом ломаются, проходя через shell"
  change/inline-script: "Добавьте в {file}: «Не передавай в {name} несколько строк. Запиши их в файл и запусти его»."
  action/inline-script: "Приучить агента запускать скрипты из файлов"
  title/python: "Агент раз за разом запускает Python вне окружения проекта"
  change/python: "Запишите в начале {file} точную команду, с интерпретатором или активацией. А если хук `SessionStart` допишет активацию в `$CLAUDE_ENV_FILE`, заработают и короткие команды."
  action/python: "Дать агенту Python проекта"
  title/schema: "Агент раз за разом угадывает названия таблиц и столбцов базы данных"
  change/schema: "Напишите в {file}, где описана схема или какая команда её выводит."
  action/schema: "Показать агенту схему базы данных"
  title/zsh: "Здесь zsh, а агент пишет для bash"
  change/zsh: "Добавьте в {file}: «Здесь zsh. Бери в кавычки каждую маску, которая предназначена программе, например `--include='*.md'`, и каждое слово, которое начинается с `=`». Или укажите bash в `CLAUDE_CODE_SHELL` в разделе `env` настроек. Когда zsh не находит файлов по маске, команда не запускается, и это легко принять за пустой результат поиска."
  action/zsh: "Сообщить агенту, что здесь zsh"
  title/wrong-folder: "Агент теряет текущий каталог"
  change/wrong-folder: "Shell остаётся там, где его оставил прошлый вызов. Задайте `CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR=1` в `env` файла `.claude/settings.json`, чтобы каждый вызов начинался в корне проекта. Напишите в {file}, какие команды нужно запускать в подпапке."
  action/wrong-folder: "Начинать каждый вызов shell в корне проекта"
  line/remedy: "`{name}` здесь не работает. Работает, например, `{remedy}`."
  line/bad-option: "`{name}` здесь не существует. Не пробуй его; смотри `--help` команды."
  line/missing-program: "`{name}` здесь не установлен. Не вызывай его."
  line/missing-task: "Задачи `{name}` нет. Прежде чем запускать задачу, посмотри список задач проекта."
  line/timeout: "`{name}` не укладывается в обычный лимит времени. Запускай в фоне или задавай `timeout`."
  line/inline-script: "Не передавай несколько строк в `{name}`. Запиши файл и запусти его."
  line/python: "Запускай Python в окружении проекта, например через `{remedy}`."
  line/zsh: "Оболочка здесь — zsh. Бери в кавычки каждый glob, предназначенный программе, как в `--include='*.md'`, и каждое слово, которое начинается с `=`."

rule-late-check:
  title: "CI раз за разом падает на {job}, хотя это можно проверить до push"
  counts: "Агенту пришлось разбираться с этой задачей CI в {sessions:session_in}."
  example: "{when}, {check}"
  change: "Перенесите команды этой задачи в хук pre-commit или напишите в {file}, что их нужно запускать перед каждым коммитом."
  action: "Запускать проверки из {job} перед коммитом"

rule-stale-instruction:
  title: "Файл {file} устарел: в нём упоминается {names}"
  counts: "Агента отправляют к тому, чего в репозитории нет.{removed}"
  removed: " Это удалили {day}."
  example: "{when}, {call}"
  change: "Исправьте или удалите эти строки.{hint}"
  hint: " Похоже, вместо {old} теперь {new}."
  action: "Обновить {file}"

rule-unloaded:
  title: "Клиент не загружает {names}"
  counts: "Клиент не ищет файлы с таким именем или в таком каталоге. Всего {count:file}.{seen}"
  seen: " В {listings:session_in} в списке skills не было {name}."
  change: "Перенесите {file} в {instead}."
  action: "Сделать так, чтобы клиент загружал {names}"
  counts/not-imported: "Когда есть `CLAUDE.md`, клиент читает только его и то, что он импортирует. Упоминание файла — не импорт, так что агент увидит этот файл, только если сам его откроет."
  change/not-imported: "Добавьте в `CLAUDE.md` строку {import}, без обратных кавычек и вне блоков кода."
  counts/outside-skills-folder: "Клиент ищет skills в `.claude/skills`, а оттуда сюда ничего не ведёт. Всего {count:skill}.{seen}"
  change/outside-skills-folder: "Добавьте для каждого ссылку вроде {instead} или сделайте `.claude/skills` ссылкой на их каталог."
  counts/paths-match-nothing: "Под `paths` не подходит ни один файл репозитория. Всего {count:rule}."
  change/paths-match-nothing: "Исправьте `paths` в {file} или удалите правило."
  counts/no-description: "Агента без `description` клиент пропускает. Всего {count:file}."
  change/no-description: "Добавьте в {file} front matter с `name` и `description`."
  counts/old-client: "Файла `CLAUDE.md` нет, а читать вместо него этот файл клиент умеет только с версии {least}. Последняя сессия шла на {client}."
  change/old-client: "Добавьте `CLAUDE.md` из одной строки {import}: его загружает любая версия."

rule-unread-document:
  title: "Агенту велено сначала читать {document}, но он часто этого не делает"
  counts: "После появления этого указания код правили в {editing:session_in}, и в {count} из них файл ни разу не открыли."
  example: "{when}"
  change: "Указание прочитать легко пропустить. Если файл короткий, импортируйте его в {file}: `@` и путь. Если нет, вынесите главное в файл в `.claude/rules/` и перечислите в его `paths` код, к которому это относится. Или пусть страж задерживает первую правку, пока файл не прочитан: так делает патч."
  action: "Добиться, чтобы агент читал {document}"

rule-thin-instructions:
  title: "В {file} всего {lines:line}, и каждая сессия изучает проект заново"
  title/one: "В {file} всего одна строка, и каждая сессия изучает проект заново"
  counts: "Агент запускал сабагента `Explore` {count:time} в {sessions:session_in}."
  example: "{when}"
  change: "Запустите `/init` и оставьте из его черновика то, чего агенту не видно сразу: для чего нужен каждый каталог, какими командами собирать и тестировать и в каком порядке."
  action: "Описать в {file} устройство проекта и его команды"

rule-slow-hook:
  counts/frequent: "Вы ждали его {count:time} в {sessions:session_in}, в среднем по {mean} с."
  title: "Хук {hook} на {event} работает медленно"
  counts: "Вы ждали его {count:time} в {sessions:session_in}. На {event} он работал две секунды и дольше в {slow} из {runs:launch_of}, медиана — {median} с.{timed_out}"
  timed_out: " С {first_timeout} он не уложился в таймаут {timeouts:time}, в последний раз на {timeout_event}."
  example: "{when}, {event}: {seconds} с"
  note: "{where}"
  change: "Если его результата ничто не ждёт, добавьте в его запись `\"async\": true`, и он будет работать в фоне. Иначе запустите его команду вручную и выясните, на что уходит время."
  action: "Перестать ждать {hook}"
  change/awaited: "Агенту нужен его ответ, поэтому в фон его не убрать. Запустите его команду вручную и выясните, на что уходит время. Хук на инструмент можно сузить через matcher или `if`."
  title/timeouts: "Хук {timeout_hook} не укладывается в таймаут"
  change/timeouts: 'Запуск, прерванный по таймауту, отнимает всё время ожидания и ничего не даёт. Выполните команду вручную и посмотрите, что её задерживает. Пока это не исправлено, задайте в записях хука короткий `timeout` или `"async": true`.'
  action/timeouts: "Выяснить, почему {timeout_hook} не укладывается в таймаут"
  change/after-a-call: "Перенесите его на событие `Stop`, чтобы он работал раз за ход со всем, что изменилось, или сузьте через matcher или `if`. Если он не меняет файлов и ничего не сообщает агенту, хватит `\"async\": true`."

rule-failing-hook:
  title: "Хук {hook} на {event} раз за разом падает"
  counts: "Он упал с одной и той же ошибкой {count:time} в {sessions:session_in}, и клиент продолжил без него."
  counts/guard: "Он упал с одной и той же ошибкой {count:time} в {sessions:session_in}. Каждый такой вызов прошёл без проверки."
  example: "{when}, {event}"
  note: "{where}"
  change: "Исправьте то, что названо в ошибке. Если вы и не заметили, что хук не работает, удалите его запись."
  action: "Починить или удалить хук {hook}"

rule-doubled-hook:
  title: "Хук {hook} зарегистрирован дважды"
  counts: "В {sessions:session_in} он запускался по два раза на одно событие; так было {runs:time}.{failing}"
  failing: " Там же он {errors:time} упал: так бывает, когда две копии одновременно работают с одним файлом."
  example: "{when}, {event}"
  note: "Одна запись — {bare}, другая — {wrapped}."
  change: "Удалите одну из двух. В каком файле настроек какая, покажет `/hooks`; вторая часто лежит в `~/.claude/settings.json`."
  action: "Оставить одну запись хука {hook}"
  counts/written: "Обе записи стоят на {event}, и клиент запускает обе, потому что написаны они по-разному."
  example/written: ""
  note/written: ""
  change/written: "Удалите одну из двух записей."

rule-dead-hook:
  title: "Matcher ни с чем не совпадает, поэтому не запускается {hooks}"
  counts: "Matcher видит только имя инструмента, а инструмента {matcher} нет. Всего {count:hook}."
  change: 'Укажите в matcher имя инструмента.{hint} Чтобы хук срабатывал только на некоторые команды, добавьте обработчику `if` с синтаксисом правил из `permissions`, например `"if": "Bash(git commit *)"`.'
  hint: " Здесь это {instead}."
  action: "Добиться запуска {hooks}"
  title/unknown-event: "{hooks} ждёт события, которого не бывает"
  counts/unknown-event: "У клиента нет события {event}. Всего {count:hook}."
  change/unknown-event: "Перенесите хук под то событие, которое имелось в виду.{hint}"
  title/script-missing: "Пропал скрипт хука: {hooks}"
  counts/script-missing: "В настройках указан {script}, а в репозитории его больше нет. Всего {count:hook}."
  change/script-missing: "Удалите запись или укажите в ней новое место скрипта.{hint}"
  title/never-started: "Ни в одной сессии не видно запуска {hooks}"
  counts/never-started: "С тех пор как они появились, в {recorded:session_in} записан каждый запуск хука, и этих среди них нет. Настроек, где они должны быть зарегистрированы, здесь нет."
  change/never-started: "Поищите их через `/hooks`. Если они там есть, проверьте каждый matcher: он видит только имя инструмента, так что `Bash` совпадает, а `Bash(git push *)` — никогда. Если они больше не нужны, удалите их."
  title/hookify: "Правила плагина hookify не действуют: {hooks}"
  counts/hookify: "{why} Всего {count:rule} с пометкой о включении."
  plugin-unseen: "В последних сессиях записаны хуки Stop, но хука этого плагина среди них нет: значит, он выключен."
  plugin-disabled: "Плагин выключен в настройках."
  plugin-not-enabled: "Плагин не включён ни в одном файле настроек."
  misnamed: "Плагин читает только файлы с именами вида `hookify.*.local.md`."
  misplaced: "Плагин читает только файлы, которые лежат прямо в `.claude/`."
  no-pattern: "Правило без `pattern` и без `conditions` ни на что не срабатывает."
  bad-pattern: "В `pattern` записано неверное регулярное выражение."
  change/hookify: "Исправьте файл правила или удалите его, если правило больше не нужно."
  action/hookify: "Ввести в действие или удалить {hooks}"
  title/exit-1: "{hooks} должен блокировать вызов, но пропускает его"
  counts/exit-1: "Вызов блокирует только код выхода 2. Код 1 клиент считает сбоем хука и продолжает работу."
  change/exit-1: "Там, где нужно заблокировать вызов, выводите причину в stderr и завершайтесь с кодом 2."
  action/exit-1: "Сделать так, чтобы {hooks} блокировал"
  change/plugin: "Включите плагин через `/plugin` или удалите правила, если они больше не нужны."

rule-blocking-hook:
  title: "Хук {hook} на Stop возвращает агента к работе, которая не удаётся"
  counts: "Он не дал агенту остановиться {count:time} в {sessions:session_in}. В {in_vain} из них последовавшие вызовы упали."
  counts/plain: "Он не дал агенту остановиться {count:time} в {sessions:session_in}."
  example: "{when}"
  note: "Последним упал {tool}: {error}. {where}"
  note/plain: "{where}"
  change: "Пусть хук проверяет, доступно ли то, чего он требует, и выходит с кодом 0, если нет. Или удалите его."
  action: "Не давать {hook} блокировать, когда его требование невыполнимо"

rule-debug-hook:
  title: "Остался отладочный хук: {command}"
  counts: "Он сработал на {event} {count:time} в {sessions:session_in} и каждый раз записывал полученное от клиента в {file}, где это могут прочитать другие пользователи машины."
  example: "{when}: {count:launch}"
  note: "{where}"
  change: "Уберите запись хука и удалите {file}."
  action: "Убрать хук, который пишет в {file}"

rule-refused-work:
  title: "Правило в `permissions` раз за разом запрещает {name}"
  counts: "Вызов отклонён {count:time} в {sessions:session_in}, хотя инструкции его не запрещают."
  example: "{when}, {call}"
  note: "{then}"
  then: "Что сработало следом: {remedy}"
  change: "Если эти вызовы нужны, сузьте правило до того, что оно должно останавливать. Если нет, напишите об этом в {file}."
  action: "Решить, нужен ли {name}"
  title/unlisted: "{name} раз за разом отклоняется: на него нет разрешения"
  change/unlisted: "Если эти вызовы нужны, добавьте {entry} в `permissions.allow`. Если нет, напишите об этом в {file}."
  title/hook: "Хук раз за разом отклоняет {name} и не объясняет почему"
  counts/hook: "Вызов отклонён {count:time} в {sessions:session_in}. Агент видел только сам отказ, а инструкции этого вызова не запрещают."
  change/hook: "Сузьте хук до тех случаев, которые он должен останавливать, и пусть он сообщает причину и замену в `permissionDecisionReason`."
  title/replaced: "Хук раз за разом блокирует {name}"
  counts/replaced: "Это случилось {count:time} в {sessions:session_in}. Хук печатает своё сообщение вместо команды, поэтому вызов считается успешным."
  change/replaced: "Пусть хук пропускает нужные вызовы, или назовите замену в {file}."
  change/taught: "Инструкции учат тому, что защита запрещает. Либо разрешите эти вызовы, либо впишите в инструкции замену."
  change/hookify: "Сузьте этот шаблон до случаев, которые он должен останавливать. Сообщение самого правила до агента не доходит, поэтому назовите замену в {file}."

rule-destructive-call:
  title: "Только ваш отказ остановил {name}"
  counts: "Вы отклонили этот вызов {count:time} в {sessions:session_in}. Среди правил `ask` и `deny`, которые удалось прочитать, подходящего нет."
  example: "{when}, {call}"
  change: "Добавьте {entry} в `permissions.ask` в `.claude/settings.json`, чтобы вас спрашивали в любом режиме разрешений. Если ответ всегда «нет», добавьте в `permissions.deny`."
  action: "Добавить для {name} правило в `permissions`"

rule-long-instructions:
  title: "{file} слишком длинный: каждая сессия тратит на него примерно {tokens:token}"
  counts: "Строк в нём: {lines}. Медиана стартового контекста последних сессий ({sessions}) — {now:token}."
  example: "{when}: {tokens:token}"
  note: "Его состав в токенах, считая по четыре символа на токен: {parts}.{sections}"
  sections: " Самые длинные разделы файла перечислены ниже."
  change: "Перенесите то, что нужно лишь некоторым задачам, в файлы `.claude/rules/` с `paths` или в skills. И те и другие загружаются только по мере надобности."
  action: "Разбить {file} на части"

rule-left-out-output:
  title: "Вывод {command} слишком велик и не доходит до агента"
  counts: "Клиент заменил его коротким фрагментом {count:time} в {sessions:session_in}."
  example: "{when}: обрезано {size}"
  change: "Пусть shell-строки этой команды выводят меньше: меньше уровней, только нужные каталоги или числа вместо списков."
  action: "Сократить вывод {command}, чтобы агент его видел"

rule-repeated-block:
  title: "Агент раз за разом упирается в одну блокировку: {subject}"
  counts: "Хук отказал с этим сообщением {count:time} в {sessions:session_in}."
  example: "{when}, {call}"
  change: "Агент узнаёт об этом правиле, только нарушив его. Запишите правило в {file}, а в сообщении хука скажите, что делать вместо этого."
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
  counts/within: "В конце периода медиана {sessions:session_of} — {now:token}; в начале было {before}."
  example: "{when}: {tokens:token}"
  note: "Его состав в токенах, считая по четыре символа на токен: {parts}."
  change: "Посмотрите через `/context` в новой сессии, что загружается, и отключите MCP-серверы и плагины, которые проекту не нужны. Контекст может вырасти и от смены модели или версии клиента."
  change/explained: "Сократите то, что выросло сильнее всего: {grown}, прирост — примерно {growth:token}. То, что нужно редко, перенесите в skill или в правило с `paths`, а ненужный проекту плагин отключите."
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
  counts: "В {count} из {out_of:launch_of}, в {sessions:session_in}, модель не задана ни в вызове, ни в типе сабагента, поэтому он взял модель сессии."
  example: "{when}, {type}"
  change: "Напишите в {file}, что при каждом запуске нужно передавать `model`, и какая модель подходит для поиска, ревью и реализации. Если нужна модель сессии, менять ничего не надо."
  change/asked: "Одной строки оказалось мало. Опишите в `.claude/agents/` по агенту на каждый вид работы, со своей `model`, или задайте `CLAUDE_CODE_SUBAGENT_MODEL` в разделе `env` настроек."
  action: "Указывать модель при каждом запуске сабагента"

rule-unused-codegraph:
  title: "Код читается, а codegraph простаивает"
  counts: "Агент читал код {count:time} в {sessions:session_in}, а к codegraph обратился {explore:time}."
  example: "{when}: {count:read}"
  change: "Напишите в `CLAUDE.md` и в определениях сабагентов, что вопрос о коде начинается с `codegraph explore`. Проверьте, что индекс есть и в worktree."
  action: "Сделать codegraph первым шагом чтения кода"
  line: "Любой вопрос о коде начинай с `codegraph explore` и только потом читай файлы."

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

checks:
  guarded: "**Проверки.** За ними следит страж. *Остановлено* — вызовы, которые он отклонил."
  unguarded: "**Проверки.** Они только подсчитываются, пока `harness-retro guard` не стал хуком для их инструментов."
  proposed: "**Предлагаемые проверки**, выведенные из инструкций. В настройках их пока нет."
  check: Проверка
  source: Инструкция
  chances: Возможностей
  broken: Нарушено
  stopped: Остановлено
  then: Прошлое ретро
  verdict: Вердикт
  first: считается впервые
  lost_source: "{place} (такой строки нет)"
  label: "Нарушения {name}"

patch:
  open: "**Патч:** `harness-retro apply {id}`"
  still_open: "Есть патч: `harness-retro apply {id} --dry-run`."
  applied: "**Патч:** уже есть в рабочем дереве."
  hook: "Он меняет запись хука {hook} на событии {event}."
  guard: "За этот период страж отклонил бы {calls:call} в {sessions:session_in}."
  deny: "За этот период правило отклонило бы {calls:call} в {sessions:session_in}."
  ask: "За этот период правило запросило бы у вас разрешение на {calls:call} в {sessions:session_in}."
  none: "За этот период он не остановил бы ни одного вызова."
  all_ran: "Тогда их ничто не остановило."
  some_ran: "Тогда из них выполнилось: {ran}."
  none_ran: "Тогда они тоже не выполнились."
  heading: Уроки прошлых сессий

context:
  part: "{name} — {tokens}"
  skills: "список skills"
  agents: "список агентов"
  mcp-instructions: "инструкции MCP-серверов"
  hook-context: "то, что хуки добавляют при старте"
  rest: "промпт самого клиента, инструменты и всё прочее"

corrections:
  none: "За период нет промптов, прерываний или отказов, похожих на поправку."
  confirmed: "Из {total:candidate_of} подтверждено поправок: {confirmed}, отклонено: {skipped}."
  kind: "**{kind}**, {count:time}"
  see_finding: "{title}: см. {finding}."
  see_finding_and: "{title}: см. {finding}, а также:"
  waiting: "**Без разметки: {count:candidate}**, самые сильные сверху. Не каждый кандидат — поправка."
  waiting_some: "**Без разметки: {count:candidate}.** Не каждый кандидат — поправка. Вот самые сильные, без повторов:"
  how_to_label: "`harness-retro corrections label` спросит, какие из них настоящие, и сохранит ответы в {labels}. Повторяющийся вид поправки становится находкой. Все кандидаты — в {candidates}."

candidate:
  when: "{time}, сессия {session}"
  when_id: "{time} ({id})"
  prompt: "после {action} вы написали"
  prompt_alone: "вы написали"
  interruption: "вы прервали агента после {action}"
  interruption_alone: "вы прервали агента"
  denial: "вы отклонили {action}"
  denial_alone: "вы отклонили вызов"
  was_denied: " (вы его отклонили)"
  was_stopped: " (он был остановлен)"
  later_wrote: "; агент продолжил, а позже вы написали"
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
  unreplayable: "**{count:case} корпуса.** Прогон возможен, только если хук найден и имеет тип `command`, а вызов записан."
  harness_missing: "**Файлы обвязки, которых здесь нет:** {files}. На них ведёт импорт или ссылка."
  harness_unreadable: "**Файлы обвязки, которые не удалось открыть:** {files}."
  harness_broken: "**Повреждённые файлы обвязки:** {files}. Повреждённая часть не учтена."
  harness_not_utf8: "**Файлы обвязки не в кодировке UTF-8:** {files}. Сохраните их в UTF-8."
  harness_too_large: "**Файлы обвязки больше 1 МБ:** {files}. Они не прочитаны."
  harness_outside: "**Файлы, которые обвязка берёт извне:** {files}. Импорты и ссылки за пределы репозитория не читаются, кроме инструкций в вашей папке клиента."
  harness_private: "**Файлы обвязки, в которых могут быть секреты:** {files}. На них ведёт импорт или ссылка, но они не прочитаны."
  forge: "**Сторона Gitea чеклиста закрытия.** К Gitea и GitHub запросов не было, поэтому неизвестно, закрыты ли issues и PR."

report:
  theme: Тёмная тема
  contents: Содержание
  no_findings: За период ничто не повторялось настолько, чтобы стать находкой.
  open_since: "открыта с {retro}"
  costs: "цена: {cost}"
  has_patch: патч
  mended: исправлено
  examples: Примеры
  all_of_it: "Весь разговор:"
  the_patch: Патч
  watch_down: "**Следующее ретро проверит:** {label}. Чем меньше, тем лучше."
  watch_up: "**Следующее ретро проверит:** {label}. Чем больше, тем лучше."
  own_cases: как часто это случается
  headline: Период
  against: "{change} к ретро {retro}"
  same: "столько же, как в ретро {retro}"
  unmeasured_before: "в ретро {retro} не измерялось"
  unmarked_too: "и {count:refusal} без маркера"
  clearly_up: явный рост
  clearly_down: явное снижение
  unclear: без явных изменений
  trends: Динамика
  one_retro: Динамика появится со второго ретро проекта.
  retro: Ретро
  value: Значение
  spending: Стоимость и токены
  list_prices: "Сколько эти токены стоили бы через API по прейскуранту."
  unpriced: "Цена неизвестна для {models}, поэтому в стоимость это не входит."
  cost_by_day: Стоимость по дням
  tokens_by_day: Токены по дням
  without_cache_reads: Чтение кэша заслонило бы остальное, поэтому оно есть только в таблице.
  models: По моделям
  activity: Активность
  turns_by_day: Ходы модели по дням
  prompts_by_day: Ваши промпты по дням
  day: День
  total: Всего
  cost: Стоимость
  turns: Ходы
  prompts: Промпты
  model: Модель
  unnamed_model: модель не названа
  input: Ввод
  output: Вывод
  cache_read: Чтение кэша
  cache_write: Запись кэша
  tools: Вызовы инструментов
  tool: Инструмент
  calls: Вызовы
  hook_time: Время в хуках
  no_hook_runs: За период в транскриптах не записано ни одного запуска хука.
  seconds: Секунды
  runs: Запуски
  failed: С ошибкой
  timed_out: По таймауту
  refusals: Вызовы, отклонённые хуками
  unmarked: Без маркера
  checks: Проверки
  no_checks: В обвязке нет проверок, и ни из одной инструкции проверка не получилась.
  nothing: За период нет.
  not_measured: Не измерено.
  not_measured_list: "Не измерено:"
  as_table: Таблицей
  candidates: Кандидаты
  candidates_title: Кандидаты в поправки
  how_to_label: "Не каждый кандидат — поправка. `harness-retro corrections label` спросит, какие настоящие, а повторяющийся вид станет находкой."
  only_strongest: "На странице самые сильные: {shown} из {count:candidate_of}."
  filter: Фильтр
  filter_hint: Любые слова, день или метка
  kind: Вид
  any: все
  prompt: промпт
  interruption: прерывание
  denial: отказ
  label: Метка
  unlabelled: без разметки
  confirmed: подтверждена
  skipped: отклонена
  process: "поправка по процессу с вероятностью {percent}"
  signals: Почему в списке
  last_said: Последние слова агента
  whole: Весь ваш текст
  shown: "Показано {shown} из {count}"
  more: Показать ещё
  all_numbers: Все цифры

remarks:
  opening: Сессия началась с
  asked: Раньше вы просили
  prompt: Вы написали
  interruption: Вы прервали агента
  reply: Агент сказал
  call: Агент вызвал
  denial: Вы его отклонили
  denied-call: Вы отклонили
  failed-call: Вызов упал
  stopped-call: Вызов остановлен

signals:
  word: "слово «{word}»"
  interruption: вы прервали агента
  denial: вы отклонили вызов
  rejects: отвергает сделанное
  blames: упрекает агента
  still-wrong: ошибка осталась
  annoyed: звучит раздражённо
  asks-why: спрашивает почему
  cites-instruction: напоминает инструкцию
  undoes: просит откатить
  forbids: что-то запрещает
  redirects: меняет направление
  doubts: сомневается в работе
  finds-fault: указывает на ошибку
  objects: возражает
  negates: говорит «нет»
  agent-concedes: агент признал ошибку
  agent-undoes: агент откатил сделанное
  after-a-stop: сразу после остановки агента
  repeats-a-request: повторяет просьбу
  after-a-claim: после заявления об успехе
  cuts-in: набрано, пока агент работал
  curt: очень коротко
  opens-the-session: хотя открывает сессию
  approves: хотя одобряет
  proposes: хотя предлагает новое
  long: хотя текст длинный
  learned: похоже на известные поправки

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
  next: "Дальше, в {harness}:"
  mend: "`harness-retro hooks test` не проходит, расхождений — {count}; он покажет причины."
  apply: "`harness-retro apply {id}` внесёт патч этой находки в рабочее дерево. Патчи: {ids}."
  label: "`harness-retro corrections label` спросит, какие из кандидатов ({count}) — настоящие поправки."
  publish: "`harness-retro publish` откроет PR, когда вы прочитаете черновик и запишете выводы."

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
