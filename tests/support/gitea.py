"""A real Gitea on loopback, with SQLite, and a harness that is a clone of a repository on it."""

import base64
import itertools
import json
import os
import secrets
import socket
import subprocess
import time
import urllib.request

from tests.support.world import git, process, tool, write

OWNER = "owner"
SETTINGS = """
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
LOCAL_ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 2
[migrations]
ALLOW_LOCALNETWORKS = true
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, folder):
        self._folder, self._serial, self._password = folder, itertools.count(), secrets.token_hex(12)
        port = free_port()
        self.address = f"http://127.0.0.1:{port}"
        settings = write(folder / "app.ini", SETTINGS.format(folder=folder, port=port))
        self._command = [tool("gitea"), "--config", str(settings)]
        self._environment = {"PATH": os.environ["PATH"], "HOME": str(folder)}

    def __enter__(self):
        self._run("migrate")
        self.new_user(OWNER)
        self.token = self.new_token("write:issue,write:repository")
        self._own_token = self.new_token("all")
        with (self._folder / "log").open("w") as log:
            self._process = subprocess.Popen([*self._command, "web"], env=self._environment, stdout=log, stderr=log)
        for _ in range(600):
            try:
                self.api("GET", "version")
                return self
            except OSError:
                if self._process.poll() is not None:
                    break
                time.sleep(0.1)
        self.__exit__()
        raise AssertionError((self._folder / "log").read_text())

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def _run(self, *arguments):
        return process([*self._command, *arguments], env=self._environment).ok().out

    def new_user(self, name=None):
        name = name or f"user-{next(self._serial)}"
        account = ["--username", name, "--password", self._password, "--email", f"{name}@example.com"]
        self._run("admin", "user", "create", *account, "--must-change-password=false")
        return name

    def new_token(self, scopes, user=OWNER):
        name = f"token-{next(self._serial)}"
        flags = ["--username", user, "--token-name", name, "--scopes", scopes, "--raw"]
        return self._run("admin", "user", "generate-access-token", *flags).split()[-1]

    def api(self, method, path, **body):
        headers = {"Authorization": f"token {self._own_token}", "Content-Type": "application/json"}
        data = json.dumps(body).encode() if body else None
        request = urllib.request.Request(f"{self.address}/api/v1/{path}", data, headers, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as response:
            return json.loads(response.read() or "null")

    def host(self, folder):
        name = f"harness-{next(self._serial)}"
        self.api("POST", "user/repos", name=name, private=True, auto_init=True, readme="Default")
        hosted = Hosted(self, name, folder, self._own_token)
        hosted.git("clone", hosted.url, ".")
        return hosted


class Hosted:
    def __init__(self, server, name, folder, token):
        self.server, self.name, self.folder, self._token = server, name, folder, token
        self.url = f"{server.address}/{OWNER}/{name}.git"

    def git(self, *arguments):
        """As the owner. The product has no credentials but the token in its environment."""
        return git(self.folder, "-c", f"http.extraHeader=Authorization: token {self._token}", *arguments).strip()

    def commit(self, files, push=False):
        for name, text in files.items():
            write(self.folder / name, text)
        self.git("add", "--", *files)
        self.git("commit", "-m", f"Change {', '.join(files)}")
        if push:
            self.git("push", "origin", "HEAD")

    def api(self, method, path="", **body):
        return self.server.api(method, f"repos/{OWNER}/{self.name}{path}", **body)

    def issues(self):
        return self.api("GET", "/issues?state=all&type=issues")

    def pulls(self):
        return self.api("GET", "/pulls?state=all")

    def tips(self):
        listing = (line.split("\trefs/heads/") for line in self.git("ls-remote", "--heads", "origin").splitlines())
        return {branch: commit for commit, branch in listing}

    def changed_in(self, pull):
        head = self.tips()[pull["head"]["ref"]]
        return self.git("diff", "--name-only", f"{self.tips()['main']}...{head}").splitlines()

    def edit_on_the_web(self, branch, file, text):
        known = self.api("GET", f"/contents/{file}?ref={branch}")
        self.api("PUT", f"/contents/{file}", branch=branch, sha=known["sha"], content=base64.b64encode(text).decode())
