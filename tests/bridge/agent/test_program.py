"""The agent as a program: its flags, its credentials, `check`, TLS and signals."""

import os
import signal
import ssl
import subprocess
import sys
import time
from pathlib import Path

import pytest

import harness_retro
from harness_retro.bridge.agent import disk
from harness_retro.bridge.agent.main import main
from tests.support.bridge.agent_rig import DUE, HUB_TOKEN, ISSUE
from tests.support.bridge.jira_stand_in import TOKEN, Jira, refusal
from tests.support.bridge.stand_in import HTML, Answer

START = "import sys; from harness_retro.bridge.agent.main import main; sys.exit(main())"


@pytest.mark.parametrize(("is_cloud", "kind"), [(True, "Cloud"), (False, "Data Center")])
def test_check_tries_both_and_changes_nothing(rig, capsys, kind):
    rig.hub.add("ensure_issue", ISSUE)
    assert main(["check", *rig.flags()]) == 0
    assert capsys.readouterr().out == f"Hub   ok, it takes the token\nJira  ok, {kind} 9.12.0, as The Owner\n"
    assert (rig.hub.seen("POST"), rig.jira.writes, rig.journal.exists()) == ([], [], False)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda rig, env: rig.hub.stop(), "Hub   FAILED: cannot reach the hub at http://127.0.0.1"),
        (
            lambda rig, env: rig.hub.fail("", Answer(502, "<p>", HTML)),
            "not answer as a hub, but gives 502 with text/html",
        ),
        (lambda rig, env: env("HARNESS_RETRO_BRIDGE_TOKEN", "other"), "Hub   FAILED: the hub refused the agent"),
        (lambda rig, env: rig.jira.stop(), "Jira  FAILED: cannot reach Jira at http://127.0.0.1"),
        (lambda rig, env: env("JIRA_TOKEN", ""), "Jira  FAILED: JIRA_TOKEN is not set"),
        (lambda rig, env: env("JIRA_EMAIL", ""), "Jira  FAILED: Jira refused the sign-in (401). Cloud takes"),
        (lambda rig, env: setattr(rig.jira, "is_expired", True), "sign-in (AUTHENTICATED_FAILED)"),
        (lambda rig, env: rig.jira.fail("", Answer(429)), "Jira  FAILED: Jira limits its callers"),
        (lambda rig, env: rig.jira.fail("", refusal(404, "No")), "does not answer as Jira"),
        (lambda rig, env: rig.jira.fail("", Answer(200, {})), "does not answer as Jira"),
        (lambda rig, env: rig.jira.fail("", Answer(404, "<p>", HTML)), "text/html); the address should end with"),
        (lambda rig, env: rig.jira.fail("", Answer(503, "<p>", HTML)), "FAILED: Jira answered 503 with text/html\n"),
    ],
)
def test_check_says_what_is_wrong_with_either(rig, capsys, monkeypatch, spoil, said):
    spoil(rig, monkeypatch.setenv)
    assert main(["check", *rig.flags()]) == 1
    out = capsys.readouterr().out
    assert (said in out, out.count("  ok, ")) == (True, 1)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--jira", f"http://me:{TOKEN}x@HOST"], "with no credentials in it"),
        (["--hub", "HOST"], "write the address as https://"),
        (["--hub", "http://127.0.0.1:99999"], "write the address as https://"),
        (["--timeout", "0"], "not a number of seconds"),
        ([f"--token={TOKEN}"], "unrecognized arguments: --token=<redacted>"),
        (["--jira", "https://HOST", "--ca-file", "absent.pem"], "absent.pem: No such file"),
        (["--journal", "."], "Is a directory"),
    ],
)
def test_a_bad_flag_is_named(rig, capsys, monkeypatch, tmp_path, flags, said):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    flags = [flag.replace("HOST", f"127.0.0.1:{rig.jira.port}") for flag in flags]
    assert main(rig.flags("--once", *flags)) == 3
    [line] = capsys.readouterr().err.splitlines()
    assert (said in line, TOKEN in line) == (True, False)


def test_the_log_says_what_was_done_to_which_issue(rig, capsys):
    rig.hub.add("ensure_issue", ISSUE)
    rig.hub.add("ensure_fields", DUE)
    assert main(rig.flags("--once")) == 0
    assert [line.split(" ", 2)[2] for line in capsys.readouterr().err.splitlines()[1:]] == [
        "c1 ensure_issue retro-a-RT-1",
        'c1 done: {"key": "AURORA-1", "created": true}',
        "c2 ensure_fields AURORA-1",
        'c2 done: {"changed": ["duedate"]}',
        "the hub has nothing more",
    ]


def test_a_token_that_no_header_could_hold_is_refused_unseen(rig, capsys, monkeypatch):
    monkeypatch.setenv("JIRA_TOKEN", f"{TOKEN}\nmore")
    assert main(rig.flags("--once")) == 3
    assert capsys.readouterr().err.startswith("JIRA_TOKEN holds a space or a character that no token has;")


def test_a_token_pasted_with_its_line_end_works(rig, monkeypatch):
    monkeypatch.setenv("JIRA_TOKEN", f" {TOKEN}\r\n")
    assert rig.do("ensure_issue", ISSUE)["status"] == "done"


@pytest.mark.parametrize("is_cloud", [True, False])
def test_credentials_reach_no_log_no_file_and_not_the_other_side(rig, capsys):
    rig.do("ensure_issue", ISSUE)
    sent = rig.jira.calls[0].headers["Authorization"]
    rig.jira.fail("PUT", refusal(400, f"You sent {sent} \x1b[2J"))
    rig.hub.add("ensure_fields", DUE)
    assert main(rig.flags("--once")) == 0
    kept = "".join(path.read_text() for path in rig.journal.parent.glob("journal*"))
    for text in (capsys.readouterr().err, kept, str([(it.headers, it.body) for it in rig.hub.calls])):
        assert ("<redacted>" in text, sent.split()[1] in text, "[2J" in text.replace(" [2J", "")) == (
            True,
            False,
            False,
        )
    assert HUB_TOKEN not in kept + str([it.headers for it in rig.jira.calls])


@pytest.mark.parametrize("status", [301, 302, 307, 308])
@pytest.mark.parametrize("side", ["hub", "jira"])
def test_no_redirect_is_followed(rig, caplog, side, status):
    with Jira(is_cloud=True) as elsewhere:
        getattr(rig, side).fail("", Answer(status, "", {"Location": f"{elsewhere.url}/login?session=1"}))
        assert (rig.do("ensure_issue", ISSUE)["status"], elsewhere.calls) == ("done", [])
        assert f"a redirect to {elsewhere.url}/login, which is not followed" in caplog.text


def test_a_proxy_is_used_except_for_loopback(rig, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with Jira(is_cloud=True) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        assert (rig.do("ensure_issue", ISSUE)["status"], proxy.calls) == ("done", [])
        # The stand-in again, by a spelling that the agent takes for another machine. The proxy answers in its place.
        elsewhere = f"http://127.1:{rig.jira.port}"
        assert main(["check", *rig.flags("--jira", elsewhere)]) == 0
        assert proxy.calls[0].target == f"{elsewhere}/rest/api/2/serverInfo"


@pytest.mark.parametrize("usage", [["-addext", "keyUsage=keyCertSign"], []], ids=["strict", "no-key-usage"])
def test_a_companys_own_ca_file(rig, capsys, tmp_path, usage):
    def openssl(name, *more):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
        command = ["openssl", "req", "-x509", *key, "-subj", f"/CN={name}", "-out", f"{name}.pem", *more]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    openssl("ca", *usage)
    as_a_server = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    openssl("jira", "-CA", "ca.pem", "-CAkey", "ca.key", *as_a_server)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "jira.pem", tmp_path / "jira.key")
    with Jira(is_cloud=True, tls=tls) as rig.jira:
        assert (main(["check", *rig.flags()]), rig.jira.calls) == (1, [])
        assert "name your company's CA in --ca-file" in capsys.readouterr().out
        assert rig.do("ensure_issue", ISSUE, "--ca-file", str(tmp_path / "ca.pem"))["status"] == "done"


def test_a_refused_sign_in_or_a_second_agent_ends_it_with_code_3(rig, capsys):
    rig.hub.add("ensure_issue", ISSUE)
    with disk.held_alone(rig.journal):
        assert (main(rig.flags("--once")), rig.hub.calls) == (3, [])
    rig.jira.is_expired = True
    assert main(rig.flags("--once")) == 3
    assert capsys.readouterr().err.splitlines()[-1].startswith("Jira refused the sign-in")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_a_pause_at_once(rig, number):
    rig.hub.add("ensure_issue", ISSUE)
    rig.hub.add("ensure_fields", DUE, pause=3600)
    environment = {**os.environ, "PYTHONPATH": str(Path(harness_retro.__file__).parent.parent)}
    command = [sys.executable, "-S", "-X", "dev", "-c", START, *rig.flags()]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as agent:
        try:
            assert any("pausing for" in line for line in agent.stderr)
            time.sleep(0.05)
            agent.send_signal(number)
            assert agent.wait(timeout=30) == 0
        finally:
            agent.kill()
        assert agent.stderr.read().endswith(" stopped; the next start goes on from here\n")
    assert (rig.kinds()[4:], len(rig.jira.writes)) == (["claimed"], 1)
