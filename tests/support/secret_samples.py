"""Texts with a place for a secret, and the beginnings of vendors' tokens."""

import string
from pathlib import Path

from tests.support.world import fake_secret


def _listed(name):
    """A text a line. ⏎ stands for a line end, ⇥ for a tab, ␛ for the escape character and § for the secret."""
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line.translate(str.maketrans("⏎⇥␛", "\n\t\x1b")) for line in lines]


HARMLESS = _listed("harmless_phrases.txt")
PASTED = [text.replace("{", "{{").replace("}", "}}").replace("§", "{0}") for text in _listed("pasted_secrets.txt")]
# Lower case, so that only the prefix can give a token away.
BODY = fake_secret(110, string.ascii_lowercase + string.digits)
TOLD_BY_CONTEXT = [
    "tea login add --token {} --name x",
    "tool --password={}",
    "tool --api-key '{}' run",
    'tool --client-secret "{}"',
    "tool --token \\\n  {}",
    "run(['tool', '--token', '{}'])",
    "GITEA_TOKEN={} tea pulls",
    "export AWS_SECRET_ACCESS_KEY={}; make",
    "SECRET_KEY_BASE={}",
    "STRIPE_KEY={}",
    "DB_PASS={}",
    "PGPASSWORD={} psql",
    "$env:API_TOKEN = '{}'",
    "password: {}",
    '{{"apiKey": "{}", "x": 1}}',
    '{{\\"access_token\\": \\"{}\\"}}',
    "Server=db;Uid=me;Pwd={};Port=1",
    "**Password:** {}",
    "пароль: {}",
    "//registry.example/:_authToken={}",
    "curl -H 'Authorization: Bearer {}' example.com",
    'curl -H "authorization: token {}"',
    "Authorization: Basic {}",
    "X-Api-Key: {}",
    "PRIVATE-TOKEN: {}",
    "Cookie: theme=dark; session={}",
    "https://me:{}@example.com/repo.git",
    "postgres://me:a/b@{}@db:5432/app",
    "https://example.com/cb?access_token={}&page=2",
    "curl -u me:{} example.com",
    "mysql -u root -p{} app",
    "docker login -u me -p {} example.com",
    "sshpass -p {} ssh host",
    "redis-cli -a {} ping",
    "Authorization: Api-Key {}",
    "X-Auth-Token: Bearer {}",
    '{{"Authorization": "Bearer {}"}}',
    'SECRET_KEY = b"{}"',
    'get(url, auth=("me", "{}"))',
    "password: |\n  {}\nuser: me",
    "логин/пароль: admin / {}",
    'api_key: str = "{}"',
    "API_TOKEN ?= {}",
    "<password>{}</password>",
    '<add key="ApiKey" value="{}"/>',
    "- name: DB_PASSWORD\n  value: {}",
    '{{"name": "DB_PASSWORD", "value": "{}"}}',
    '"pass": "{}"',
    "DB_PW={}",
    "github.pat={}",
    'password=";{}"',
    "user='me' password='|{}' host='db'",
    'user="" password=" {}"',
    "don't use --password '){}'",
    '{{"password": ";{}"}}',
    "grep 'secret=' a.py; DB_PW={} run 'b'",
    '"password": ["{}"]',
    "tea login add -t {}",
    "gh secret set NPM --body {}",
    "echo {} | docker login -u me --password-stdin",
    'echo "{}" | sudo -S ls',
    "curl -su admin:{} example.com",
    "curl example.com \\\n  -u admin:{}",
    "https://me@example.com:{}@example.com",
    "me:{}@tcp(db:3306)/app",
    "mongosh -u me -p {}",
    "https://example.com/blob?sv=1&sig=abcdefghijkl{}",
    "sqlcmd -U sa -P {}",
    "CREATE USER me IDENTIFIED BY '{}';",
]


IN_A_SENTENCE = [
    "the token is {}, try it",
    "мой токен {}",
    "Bearer {}",
    "https://{}@example.com/r",
    "API-ключ: {}",
    "токен для gitea: {}",
    "с токеном {}",
    "вот токен:\n{}",
    "пароль «{}»",
    "the token for gitea is {}",
    "my key is {}",
    "tool --key {}",
    'stripe_key = "{}"',
    "curl -u {}: example.com",
    "os.getenv('DB_PASSWORD', '{}')",
    "token: it is {}.",
    "use the --token flag with `{}`",
    "пароль: это {}",
]


VENDORS = [
    *[(prefix, 40) for prefix in ("sk-ant-api03-", "sk-proj-", "sk-", "sk_live_", "rk_test_", "whsec_", "ghp_")],
    *[(prefix, 40) for prefix in ("ghs_", "github_pat_", "glpat-", "glrt-", "xoxb-", "xapp-1-", "AIza", "ya29.")],
    *[(prefix, 40) for prefix in ("GOCSPX-", "npm_", "hf_", "gsk_", "r8_", "pypi-Ag", "dckr_pat_", "xai-", "hvs.")],
    *[(prefix, 40) for prefix in ("pplx-", "ATATT3", "tskey-auth-", "lin_api_", "ntn_", "sbp_", "glsa_", "sntrys_")],
    *[(prefix, 50) for prefix in ("y0_", "PMAK-", "dp.pt.", "rubygems_", f"SG.{BODY[:22]}.", "gta_")],
    ("123456789:AA", 33),
]
