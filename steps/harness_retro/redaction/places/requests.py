"""Secrets in URLs, connection strings and HTTP headers."""

from harness_retro.redaction.context import THEN_VALUE, Context
from harness_retro.redaction.judges import named_value, secret_like_value

IN_ADDRESSES = (
    Context(("://",), r"""://[^\s/:]{0,256}+:(?!\d+/)(?P<secret>[^\s"'<>]{1,512})@(?=[\w\[])"""),
    Context(("://",), r"://(?P<secret>[\w%.~-]{16,512}+)@(?=[\w\[])"),
    Context(("@tcp(",), r"""\w:(?P<secret>[^\s"':]{1,256}?)@tcp\(""", reach=258),
    Context((":thin:",), r""":thin:\w{1,60}/(?P<secret>[^\s"']{1,256})@"""),
    Context(
        ("?key=", "&key=", "?sig=", "&sig=", "signature=", "?code=", "&code="),
        r"[?&](?:key|sig|(?:x-\w{1,20}-)?signature|code)=(?P<secret>[\w%+/=.~-]{12,})",
        reach=24,
    ),
    # A line of .pgpass: host, port, database, user, password.
    Context(
        (":543", ":6432:", ":*:"),
        r""":(?:543\d|6432|\*):(?:[\w-]{1,60}|\*):(?:[\w.@-]{1,60}|\*):(?P<secret>[^\s"']++)""",
    ),
)

_AUTHORIZATION = r"""(?P<name>authorization) \\?["']? \]? [ \t]*+ [:=,] [ \t]*+"""
IN_HEADERS = (
    Context(("cookie",), r"""cookie["']?[:\ ][ ]*["']?(?P<secret>[^\s="']{1,200}+=(?#to)[^\n"']++)"""),
    # An unknown scheme is redacted together with its value, because it may be the secret itself.
    Context(
        ("auth",),
        rf"""{_AUTHORIZATION} ["']? (?!(?:bearer|basic|token)[ ])
             (?P<secret>[a-z][a-z-]{{1,20}}[ ](?#to)(?![-$<]|https?:)[^\s"']{{8,}}+)""",
    ),
    Context(
        ("auth",),
        rf"""{_AUTHORIZATION} (?: (?<!,)(?<!,[ ]) | (?=["'](?:bearer|basic|token)[ ]) ) {THEN_VALUE}""",
        named_value,
    ),
    Context(("-key",), r"""-key:[ ](?<=subscription-key:[ ])(?P<secret>[^\s"']++)""", secret_like_value),
)
