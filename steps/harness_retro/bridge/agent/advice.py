"""What to tell a person whose address or token Jira does not take."""

from __future__ import annotations

from urllib.parse import urlsplit

TOKEN_VARIABLE, EMAIL_VARIABLE = "JIRA_TOKEN", "JIRA_EMAIL"
# A Cloud token with scopes works only here, and not at the site's own address.
GATEWAY = "https://api.atlassian.com/ex/jira/<cloudId>"
CLOUD_ID = "https://YOUR-SITE.atlassian.net/_edge/tenant_info shows the cloudId"
SCOPES = "read:jira-user, read:jira-work and write:jira-work"
_CLOUD = f"Cloud takes an API token in {TOKEN_VARIABLE} and its owner's address in {EMAIL_VARIABLE}."


def is_gateway(address: str) -> bool:
    parts = urlsplit(address)
    return parts.hostname == urlsplit(GATEWAY).hostname or parts.path.startswith("/ex/jira")


def on_sign_in(address: str) -> str:
    if is_gateway(address):
        return f"{_CLOUD} At {GATEWAY} the token needs the scopes {SCOPES}, and must not have expired; {CLOUD_ID}."
    return (
        f"{_CLOUD} A token with scopes works only with --jira {GATEWAY}, and needs {SCOPES}; {CLOUD_ID}. "
        f"Data Center takes a personal access token in {TOKEN_VARIABLE}, with {EMAIL_VARIABLE} unset."
    )


def on_address(address: str) -> str:
    if is_gateway(address):
        return f"write the address as {GATEWAY}, with nothing after it; {CLOUD_ID}"
    return "the address should end with the host or the context path"
