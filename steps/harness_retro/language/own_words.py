"""What the owner wrote in a prompt, as against what they pasted into it."""

import re

# Characters kept from each end of a long prompt: people say what they think before a paste or after it.
_HEAD, _TAIL = 1000, 300
_PASTED_LINE = re.compile(
    r"""^(?: [ ]{4} | \t | [ ]*+ (?: [>$#|+@{}\[<│├└⎿●✓✗] | // | \d\d:\d\d | \d{4}-\d\d-\d\d | at[ ]\S++[ ]\( | File[ ]"
                                  | (?:\w*(?:Error|Exception|Warning)|error|warning|fatal|panic|npm[ ]ERR)[:!\[]
                                  | (?:ERROR|WARN|WARNING|INFO|DEBUG|FAIL|FAILED|Traceback)\b | [\w./\\-]++:\d+[:\s] )
           | [^\n]*+(?<=[{};]) )[^\n]*+""",
    re.MULTILINE | re.VERBOSE,
)
_QUOTED = re.compile(r"""`[^`\n]*+`|"[^"\n]{20,}+"|“[^”\n]{20,}+”|https?://\S++""")
_CLIENT_MARK = re.compile(r"\[(?:Image|Pasted text) #\d+[^\]\n]{0,30}\]")


def own_words(prompt: str) -> str:
    text = "\n".join(prompt.split("```")[::2]) if "```" in prompt else prompt
    if len(text) > _HEAD + _TAIL:
        text = f"{text[:_HEAD]}\n{text[-_TAIL:].partition(chr(10))[2]}"
    if "[" in text:
        text = _CLIENT_MARK.sub("", text)
    if "\n" in text:
        text = _PASTED_LINE.sub("", text)
    return _QUOTED.sub(" ", text)
