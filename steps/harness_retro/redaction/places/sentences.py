"""Secrets in English and Russian sentences: "the token is 3fa8…", but not "the token fix is in commit 3fa8…"."""

from harness_retro.redaction.context import ODD_WORD, Context
from harness_retro.redaction.judges import key_like_value, outstanding_words, secret_like_value

_SECRET = r"""(?: bearer | token | secret | pass(?:word|phrase|code|wd) | credentials? | creds
    | (?:api|access|license|private|master|signing|encryption)[_\ -]?key | \b(?:pwd?|(?-i:PAT)|пасс?)
    | (?-i:\bPIN)(?=[ ]is|:) | (?:recovery|backup|access|activation)[ ]code
    | (?:парол|токен|ключ|секрет)[а-я]{0,2} ) (?!\w)"""
_HINTS = (
    *("bearer", "token", "secret", "pass", "cred", "key", "pw", "pat ", "pat:", "pin is", "pin:"),
    *("recovery code", "backup code", "access code", "activation code", "парол", "пас", "токен", "ключ", "секрет"),
)
_REACH = len("encryption ")
# The last title of a table is followed by its first row, which is no value.
_NO_TITLE = r"(?!(?<=[,;\t])\w{1,20}\r?\n)"
# Words that say which secret is meant, or what became of it: "for the staging database", "has been rotated".
_WHICH = r"""
    (?: (?: ,?[ ](?:for|of|to|on|in|at|from|that|which|i|you|we|is|was|has|should|will|must|got|here|below|instead
                   |again|the|it|now|just|changed|reset|set|updated|api|[а-яё]{1,20})\b )
        (?: ,?[ ](?!commit|коммит|sha\b|hash|id\b|version|branch|ветк|line|session|file|файл) [\w.@/'’`-]{1,30} ){0,6}?
      | [ ]\([^()\n]{1,40}\) )"""
_LINK = r"""
    (?: (?: ['’]s | ,?[ ](?:is|was|are|be|to|as|with|now|becomes|это|теперь|на|будет|стал|был|такой|он) )
        (?:[ ](?:now|still|just|simply|currently|actually|always|this|here|теперь|такой|вот|он)){0,2} :?
      | [ ](?:[—–→›=-]|[-=]>|--|\.{3,60}) | : )"""
# A few blank lines, and the opening of a fenced block.
_GAP = r"""\** (?>\s|\\n){1,8}+ (?: (?:```|~~~)[a-z]{0,12}(?>\s|\\n){1,8}+ | >[ ] )?"""
_LOGIN = r"""(?: credentials? | creds | log[ ]?in | sign[ ]?in | basic[ ]auth
    | креды | уч[её]тк[аи] | уч[её]тные[ ]данные | логин | доступ )"""
_NEAR = r"""(?: pass(?:words?|wd|phrase)? | token | secret | key | credentials? | creds | log[ ]?in | authenticate
    | encrypt(?:_string)? | keychain | (?:парол|токен|ключ|секрет|вход)[а-я]{0,2} | креды | логин )"""
_NEAR_HINTS = (
    *("pass", "token", "secret", "key", "cred", "login", "log in", "authenticate", "encrypt"),
    *("парол", "токен", "ключ", "секрет", "вход", "креды", "логин"),
)
_PLAIN_WORDS = r"(?:['’]s)? [,.:;]? [ \n] (?:[a-zа-яё,.:;'’—<>-]{1,20}+[ :]){0,13}? (?:[a-zа-яё]{1,20}+:?\n)?"
_ODD_START = r"[a-z0-9+/@\#$%^&*!_-]{0,100}? (?: [0-9][a-z] | [a-z][0-9@\#$%^&] )"

IN_SENTENCES = (
    # "The credentials are admin:x", "log in with admin / x".
    Context(
        ("cred", "login", "log in", "signin", "sign in", "basic auth", "креды", "учет", "учёт", "логин", "доступ"),
        rf"""{_LOGIN} {_WHICH}? {_LINK}? {_GAP} [`"']?[\w.@-]{{1,60}}+ [`"']? (?::(?!//)|[ ]/[ ]|/(?![\w.-]{{0,60}}/))
             {ODD_WORD}""",
        secret_like_value,
    ),
    Context(_HINTS, rf"""{_NO_TITLE} {_SECRET} [*`"]{{0,2}} {_LINK}? {_GAP} {ODD_WORD}""", secret_like_value, _REACH),
    Context(_HINTS, rf"{_SECRET} {_WHICH} {_LINK} {_GAP} {ODD_WORD}", secret_like_value, _REACH),
    # Russian needs no verb: «пароль от админки x».
    Context(("парол",), rf"пароль[ ](?:от|для|к)(?:[ ][\w.-]{{1,30}}){{1,3}}?[ ] {ODD_WORD}", secret_like_value),
    Context(("key",), rf"\bkey {_LINK} {_GAP} (?=[^\s]{{16}}) {ODD_WORD}", key_like_value),
    # Quotes mark off a password of plain words.
    Context(
        ("pass", "парол"),
        r"""(?: pass(?:word|phrase)[ ](?:is|is[ ]now|to|was) | пароль(?:[ ](?:теперь|на|—))? )
            [ ]["'`«“](?P<secret>[^\s"'`«»“”][^\n"'`«»“”_]{3,100}+)["'`»”]""",
    ),
    # "Use x as the password".
    Context(
        (" as ", " is ", " for ", " как ", " в качестве ", " это "),
        rf"""(?<![^\s]) {ODD_WORD} ["'`»”]? (?#from)
             [ ](?: (?:as|is|for)[ ](?:the|my|your|our|a|its) | как | в[ ]качестве | это )
             (?:[ ](?:new|root|admin|db|новый|мой))? [ ]{_SECRET}
             (?=[.,;!)\n]|$|[ ](?:for|of|to|on|in|and|от|для|и)\b)""",
        secret_like_value,
        reach=100,
        gate=_HINTS,
    ),
    # Any other wording: a word that stands out, in the rest of the sentence or alone on the next line.
    Context(
        _NEAR_HINTS,
        rf"""(?P<name>{_NEAR})
             (?P<secret> {_PLAIN_WORDS} (?:\s{{1,8}}+(?:```[a-z]{{0,12}}\s{{1,8}}+)?)? ["'`«“(*]{{0,2}}
                         {_ODD_START} (?#to) [^\s]{{0,4096}}+ (?>[ ][^\s]{{1,200}}+){{0,8}}+ )""",
        outstanding_words,
    ),
    # The usual accounts, with what follows them.
    Context(
        ("root:", "admin:", "root / ", "admin / "),
        rf"(?<![\w/.-]) (?P<name>root|admin) (?::|[ ]/[ ]) (?P<secret>{_ODD_START} (?#to) [^\s]{{0,200}}+)",
        outstanding_words,
    ),
    # Or shortly before the word.
    Context(
        ("password", "парол"),
        rf"""(?<![^\s]) (?P<secret>{_ODD_START}[^\s]{{0,100}}+) (?:[ ](?:\(?[a-zа-я'’]{{1,12}}|[—-])){{0,6}}? (?#from)
             [ ](?P<name>password|пароль)\b""",
        outstanding_words,
        reach=140,
    ),
)
