"""Secrets that can be told by their own shape, wherever they stand."""

import re
from collections.abc import Iterator
from itertools import pairwise

# Each begins at the start of a word.
_VENDOR_TOKENS = (
    r"sk-(?:ant|proj|svcacct|admin|or|lf|live|test)-[\w-]{12,}",  # Anthropic, OpenAI, OpenRouter, Langfuse
    r"sk-(?=[\w-]{0,40}[A-Z\d])[\w-]{20,}",  # OpenAI's older keys, DeepSeek and the like
    r"(?:[sr]k_(?:live|test|prod)|whsec)_\w{10,}",  # Stripe, Clerk
    r"gh[pousr]_\w{20,}|github_pat_\w{20,}",  # GitHub
    r"gl(?:pat|rt|dt|ptt|ft|cbt|soat|oas|imt|agent|ffct)-[\w.-]{16,}|GR1348941[\w-]{20,}",  # GitLab
    r"gt[ao]_[a-z0-9]{40,}",  # Gitea, Forgejo
    r"xox[a-z](?:\.xox[a-z])?-[\w-]{10,}|xapp-\d-[\w-]{10,}",  # Slack
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b|ABSK[\w+/=]{40,}",  # AWS
    r"AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}|1//0[\w-]{30,}",  # Google
    r"y[0-3]_[\w-]{40,}|AQVN[\w-]{35,}|t1\.[\w-]{20,}={0,2}\.[\w-]{40,}|vk1\.a\.[\w-]{40,}",  # Yandex, VK
    r"AT(?:ATT|CTT|BB)[\w=-]{24,}",  # Atlassian
    r"(?:npm|hf|gsk|r8|fw|pul|rnd|nfp|napi|vc[pkiar]|sbp|rubygems|bkua|pnu|CCIPAT)[_-][A-Za-z0-9]{28,}\w*",
    r"pypi-Ag[\w-]{30,}|dckr_(?:pat|oat)_[\w-]{20,}|oy2[a-z0-9]{43}|AKCp\w{60,}",  # package registries
    r"(?:xai|pplx|nvapi|tvly|csk)-(?=[\w-]{0,40}[A-Z\d])[\w-]{28,}|pcsk_\w{30,}|lsv2_\w{30,}",  # model vendors
    r"do[opr]_v1_[a-f0-9]{40,}|dapi[a-f0-9]{32}|HRKU-[\w-]{30,}|fo1_[\w-]{30,}|LTAI[A-Za-z0-9]{12,}",  # clouds
    r"hv[sbr]\.[\w-]{20,}|dp\.(?:pt|st|ct|sa)\.[\w.-]{30,}|ops_eyJ[\w+/=-]{30,}",  # secret managers
    r"tskey-[\w-]{20,}|AGE-SECRET-KEY-1[A-Z0-9]{40,}",  # Tailscale, age
    r"SG\.[\w-]{16,}\.[\w-]{16,}|key-[a-f0-9]{32}\b|xkeysib-[\w-]{40,}",  # mail
    r"SK[a-f0-9]{32}\b|shp(?:at|ca|pa|ss)_[a-fA-F0-9]{30,}|sq0(?:atp|csp)-[\w-]{20,}",  # Twilio, Shopify, Square
    r"gl(?:sa|c)_[\w+/=]{30,}|sntry[su]_[\w+/=]{30,}|NR(?:AK|II|AA)-[\w-]{20,}|sq[apu]_[a-f0-9]{40}",  # monitoring
    r"(?:lin_api|ntn|figd|pscale_(?:tkn|pw|oauth)|sb_secret|phx)_[\w-]{24,}|secret_[A-Za-z0-9]{40,}",
    r"PMAK-[\w-]{40,}|pat[A-Za-z0-9]{14}\.[a-f0-9]{64}|sl\.[\w.-]{100,}",  # Postman, Airtable, Dropbox
    r"eyJ[\w-]{12,}(?:\.[\w-]+){0,4}",  # JSON Web Tokens
)
# These have no prefix. The sieve looks for their middle, because any word could be their beginning.
_UNPREFIXED_TOKENS = (
    r"\w{14}(?#from)\.atlasv1\.[\w=-]{40,}",  # Terraform
    r"[a-f0-9]{32}(?#from)-us\d\d?\b",  # Mailchimp
    r"[MNO][\w-]{23,27}(?#from)\.[\w-]{6}\.[\w-]{27,}",  # Discord
)
_TELEGRAM = r"(?<!\d)\d{5,11}(?#from)\d:(?:AA[\w-]{30,}|[\w-]{35}(?![\w-]))"
_WEBHOOK = (
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{16,})"
)

# A key that lost its last line is redacted to the end of the text. Its first line alone, as in a grep, is no key.
PRIVATE_KEY = (
    r"(?s)-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?=[ \r]*+(?:\n|\\+[nr]|[\w+/=]{16}|Proc-Type))"
    r".*?(?:-----END [A-Z0-9 ]{0,45}-----|\Z)"
    r"|PuTTY-User-Key-File-\d.*?(?:Private-MAC: \w+|\Z)"
)

# A terminal's colour codes, raw or as JSON and shell scripts spell them.
COLOUR = r"(?:\x1b|\\(?:u001[bB]|x1[bB]|033|e)|\^\[)(?:\[[0-9;:?]{0,40}[mKGJhl]|\(B)"


def _mask(**classes: str) -> bytes:
    """A table that turns each byte into the name of its class, or into a space."""
    names = (next((it for it in classes if re.match(classes[it], chr(code), re.ASCII)), " ") for code in range(256))
    return "".join(names).encode()


_IN_A_WORD = _mask(x=r"[\w.+/=:%\\-]")
_LONG_WORD = b"x" * 15

TOKEN = (
    # A literal `\n` or `%20` before a token ends a word too.
    rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%\w\w))(?:{'|'.join((*_VENDOR_TOKENS, *_UNPREFIXED_TOKENS))})"
    rf"|{_TELEGRAM}|{_WEBHOOK}"
)
# For the sieve: a text that holds a token or a private key matches one of these.
SIGNS_OF_A_KNOWN_SHAPE = (
    # The sieve leaves out lookbehinds, and without this start it would take the end of "task-" for the prefix `sk-`.
    rf"(?:^|[^A-Za-z0-9]|\\[nrt]|%\w\w)(?:{'|'.join(_VENDOR_TOKENS)})",
    *_UNPREFIXED_TOKENS,
    _TELEGRAM,
    _WEBHOOK,
    "PRIVATE KEY|PuTTY-User-Key-File",
)

# A key of an unknown vendor, provided that `is_random` holds for it. The first shape is an AWS secret key's.
UNKNOWN_KEY = r"(?<![\w+/.-])[A-Za-z0-9+/]{40}(?![\w+/=.-])|[A-Za-z0-9]{32,}"
_ALPHANUMERIC, _BASE64 = _mask(x="[A-Za-z0-9]"), _mask(x="[A-Za-z0-9+/]", y="[_.-]")
_KEY, _AWS_KEY = b"x" * 32, b" " + b"x" * 40 + b" "


def may_hold_unknown_key(data: bytes) -> bool:
    """A quick test for a run of characters that is long enough for `UNKNOWN_KEY`."""
    if len(data) < len(_KEY) or _KEY not in (mask := data.translate(_BASE64)):
        return False
    return _KEY in data.translate(_ALPHANUMERIC) or _AWS_KEY in b" %b " % mask


def long_words(text: str) -> Iterator[tuple[int, int]]:
    """Every token lies inside one of these spans, so the costly patterns above see little of a text."""
    mask, end = text.encode("ascii", "replace").translate(_IN_A_WORD) + b" ", 0
    while (start := mask.find(_LONG_WORD, end)) >= 0:
        end = mask.find(b" ", start)
        yield start, end


def is_random(word: str) -> bool:
    """Whether upper case, lower case and digits alternate often. In hashes, UUIDs, names and paths they do not."""
    kinds = ["A" if c.isupper() else "a" if c.islower() else "0" for c in word[:200] if c.isalnum()]
    changes = sum(left != right for left, right in pairwise(kinds))
    return len(set(kinds)) == 3 and changes >= 0.42 * len(kinds)
