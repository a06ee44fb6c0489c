"""Words that only continue a sentence after `token:` or `--token`, and so are not the token's value.

A closed list, because any other plain word may be someone's password.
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
"""
_PROSE = frozenset(_WORDS.split())
_WORD = re.compile(r"([^\W\d_]{1,12}(?:['’][a-z]{1,2})?)[.,:;!?)`*\"'»”]{0,4}(?:[ ]|(?=\s)|\Z)")
_LONGEST_RUN = 8
_KEY_LIKE = re.compile(r"""["'`«“]?(?P<key>(?=\S{0,200}\d)(?=\S{0,200}[^\W\d_])[^\s"'`]{6,4096}[\w=!])""")


def end_of_prose(text: str, start: int) -> int:
    """The end of the run of such words that begins at `start`. That is `start` itself unless a space comes before."""
    end = start
    for _ in range(_LONGEST_RUN if text[start - 1] == " " else 0):
        if not (word := _WORD.match(text, end)) or word[1].lower().replace("’", "'") not in _PROSE:
            break
        end = word.end()
    return end


def key_at(text: str, place: int) -> re.Match[str] | None:
    """A word with letters and digits, as the group `key`."""
    return _KEY_LIKE.match(text, place)
