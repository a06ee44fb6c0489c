"""The Chromium on PATH, driven by Playwright. conftest.py makes `browser` a fixture of every test."""

import shutil
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import pytest


@dataclass
class Tab:
    page: object
    # Console errors, uncaught exceptions and dialogs: a sound page leaves this empty.
    errors: list = field(default_factory=list)
    # The address of every request, the page's own first.
    requests: list = field(default_factory=list)

    def watch(self):
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("dialog", lambda dialog: (self.errors.append(f"dialog: {dialog.message}"), dialog.dismiss()))
        self.page.on("request", lambda request: self.requests.append(request.url))

    def rows(self, table):
        """The texts of the cells in the body of the table that the selector finds."""
        return [row.locator("th, td").all_inner_texts() for row in self.page.locator(f"{table} tbody tr").all()]


class Browser:
    def __init__(self, chromium, contexts):
        self._chromium, self._contexts = chromium, contexts

    def open(self, address, **options):
        """A URL or a file, in a profile of its own. Options are those of Playwright's `new_context`."""
        tab = Tab(self._contexts.enter_context(self._chromium.new_context(**options)).new_page())
        tab.watch()
        tab.page.goto(address.as_uri() if isinstance(address, Path) else address)
        return tab


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    """For a module, not the session: Playwright keeps an event loop and a child process while it runs."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("Chromium is not installed")
    environment = {"HOME": str(tmp_path_factory.mktemp("chromium")), "PATH": "/usr/bin:/bin"}
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, env=environment) as it:
        yield it


@pytest.fixture
def browser(chromium):
    with ExitStack() as contexts:
        yield Browser(chromium, contexts)
