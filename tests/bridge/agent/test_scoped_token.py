"""A Cloud token with scopes. The stand-in has the path of Atlassian's gateway, on loopback."""

import pytest

from harness_retro.bridge.agent.main import main
from tests.support.bridge.agent_rig import ISSUE
from tests.support.bridge.stand_in import Answer

SCOPES = ("read:jira-user", "read:jira-work", "write:jira-work")
ADDRESS = ("https://api.atlassian.com/ex/jira/<cloudId>", "/_edge/tenant_info")


def lacking(text, *words):
    return [word for word in words if word not in text]


def test_it_works_at_the_gateway(rig, capsys):
    rig.jira.behind_the_gateway(*SCOPES)
    assert (main(["check", *rig.flags()]), rig.jira.writes) == (0, [])
    assert "ok, Cloud 9.12.0, as The Owner; the token can read, and only a write will" in capsys.readouterr().out
    assert rig.do("ensure_issue", ISSUE)["result"] == {"key": "AURORA-1", "created": True}


@pytest.mark.parametrize(("words", "code"), [(["check"], 1), (["--once"], 3)])
def test_a_refusal_at_the_sites_own_address_names_the_gateway_and_the_scopes(rig, capsys, words, code):
    rig.hub.add("ensure_issue", ISSUE)
    rig.jira.fail("myself", Answer(401, "Client must be authenticated to access this resource."))
    assert (main([*words, *rig.flags()]), lacking("".join(capsys.readouterr()), *ADDRESS, *SCOPES)) == (code, [])


@pytest.mark.parametrize("missing", SCOPES)
def test_a_missing_scope_is_named_and_loses_no_command(rig, capsys, missing):
    rig.jira.behind_the_gateway(*set(SCOPES) - {missing})
    rig.hub.add("ensure_issue", ISSUE)
    assert (main(["check", *rig.flags()]), main(rig.flags("--once"))) == (missing.startswith("read"), 3)
    said = capsys.readouterr().err
    assert (lacking(said, "scope does not match", *SCOPES), "Data Center" in said) == ([], False)
    rig.jira.behind_the_gateway(*SCOPES)
    assert (main(rig.flags("--once")), rig.hub.results["c1"]["status"], len(rig.jira.issues)) == (0, "done", 1)


@pytest.mark.parametrize(("path", "code"), [("/ex/jira/mistyped", 1), ("/ex/jira", 1), ("/ex/jira/<cloudId>", 3)])
def test_a_wrong_cloud_id_gets_the_way_to_the_right_one(rig, capsys, path, code):
    rig.jira.behind_the_gateway(*SCOPES)
    assert main(["check", *rig.flags("--jira", rig.jira.url + path)]) == code
    assert lacking("".join(capsys.readouterr()), *ADDRESS) == []
