"""Words that only continue a sentence after `token:` or `--token`, and so are not the token's value.

A closed list and a few endings, because any other plain word may be someone's password.
"""

import re

_WORDS = """
    a an the this that these those it its it's they them their we you your i there which what who when where why how
    is isn't are aren't was wasn't were be been has have had do does doesn't don't did didn't
    can can't cannot could may must should shouldn't will won't would
    and or but if so as because unless until while then than instead
    at by for from in into of on to with without via after before
    no not never always only also still now again just here too all any each every some
    flag flags option options argument arguments parameter parameters value values header headers field variable
    use uses used needs takes gets goes comes leaks shows appears works fails expires expired missing required invalid
    это этот эта его ее её их он она оно они мы вы я там тут здесь который что как когда где почему
    и или но а если чтобы потому вместо в во на из от до для без через после перед по при с со у к
    не нет никогда всегда только тоже уже еще ещё снова был была было будет должен должна нужен нужно надо можно нельзя
    флаг флага опция опцию аргумент параметр значение заголовок истек истёк попал попадает передается передаётся
    my our his her one two both none other another same different new old current next per such yes ok
    see set get got read write add added remove check ask keep kept put run make take taken give given find found
    send sent show shown hide hidden held left lost gone built made known unknown handle fix allow avoid support
    store stores rotate refresh renew revoke load fetch pass drop move update change create delete generate validate
    verify require ensure prevent enter type paste copy provide replace reset return returns contains lives stays
    need means like about over under between inside outside during through within nothing something anything
    optional empty blank unset valid wrong incorrect present absent available unavailable necessary
    hash encrypt encode log print mask redact document
    please thanks try permanent temporary configured deprecated
    tbd todo n/a inherit include omit same-origin unchanged stored encrypted hashed masked redacted revoked rotated
    хранится лежит берется берётся задается задаётся читается смотри см спроси спросить введите укажите указан задан
    теперь новый старый тот такой же мой наш ваш пустой неверный обязателен отсутствует скрыт протух
    попробуй изменен изменён
"""
_PROSE = frozenset(_WORDS.split())
_WORD = r"""\(?(n/a|same-origin|[^\W\d_]{1,14}(?:['’][a-z]{1,2})?)[.,:;!?)`*"'»”]{0,4}(?:[ ]|(?=\s)|\Z)"""
# The first of several words. After a token's name any word will do, since tokens are not words.
_OPENING = r"\(?([^\W\d_]{2,14}(?:-[a-z]{2,14})?),?[ ](?=[^\s#|&;/<>\\-])"
# "Enforce minimum length" is a phrase, while in "hunter should do" or "hunter user: me" the first word stands alone.
_GOES_ON = r"([^\W\d_]{2,20}|\d{1,3})(?:[ ]\w|[.\"']?(?:\n|$))"
_PASSPHRASE = r"[^\W\d_]{2,14}(?:[ ][^\W\d_]{2,14}){3,23}(?=[ \r]*+(?:\n|$))"
_ENDINGS = ("ed", "ing", "ly", "tion", "able", "тся", "ать", "ить", "ен", "ан", "ый", "ая")
_LONGEST_RUN = 8
_KEY_LIKE = r"""["'`«“]?(?P<key>(?=\S{0,200}\d)(?=\S{0,200}[^\W\d_])[^\s"'`]{6,4096}[\w=!])"""


def is_common_word(word: str) -> bool:
    return word.lower().replace("’", "'") in _PROSE


def end_of_prose(text: str, start: int, after_a_password: bool = True) -> int:
    """The end of the run of such words that begins at `start`. That is `start` itself unless a space comes before."""
    if text[start - 1] != " ":
        return start
    end = start
    if (first := re.compile(_OPENING).match(text, start)) and first[1][1:].islower():
        is_prose = first[1].endswith(_ENDINGS) or not (after_a_password or "-" in first[1])
        if not is_prose and (second := re.compile(_GOES_ON).match(text, first.end())):
            is_prose = "-" not in first[1] and not is_common_word(second[1])
        end = first.end() if is_prose and ":" in text[max(0, start - 4) : start] else start
    for _ in range(_LONGEST_RUN):
        if not (word := re.compile(_WORD).match(text, end)) or not is_common_word(word[1]):
            break
        end = word.end()
    return end


def end_of_passphrase(text: str, start: int) -> int:
    """The end of four or more words that fill the rest of the line, if none is a common one. Else `start`."""
    found = re.compile(_PASSPHRASE).match(text, start) if text[start - 1] in " =" else None
    words = found[0].split() if found else []
    is_a_phrase = any(is_common_word(word) or word.endswith(_ENDINGS) for word in words)
    return found.end() if found and not is_a_phrase else start


def key_at(text: str, place: int) -> re.Match[str] | None:
    """A word with letters and digits, as the group `key`."""
    return re.compile(_KEY_LIKE).match(text, place)
