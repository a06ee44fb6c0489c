"""Reads a whole harness. Nothing in it is run, and no fault in it stops the reading."""

from collections.abc import Iterator

from harness_retro.harness.contents import Harness
from harness_retro.harness.disk import Disk, Folders
from harness_retro.harness.files import Files
from harness_retro.harness.finishing import dates_of, finished
from harness_retro.harness.hook_faults import find_hook_faults
from harness_retro.harness.hook_scripts import unaccounted_scripts, with_scripts
from harness_retro.harness.hookify import read_hookify_rules
from harness_retro.harness.instructions import read_instructions
from harness_retro.harness.library import Library
from harness_retro.harness.plugins import read_plugins
from harness_retro.harness.references.dead import find_dead_references
from harness_retro.harness.registrations import Registration, registrations_in
from harness_retro.harness.settings import ClientSettings, own_servers, read_settings
from harness_retro.harness.skills import read_shelf, shelves
from harness_retro.harness.unloaded import find_unloaded
from harness_retro.redaction.redactor import Redactor
from harness_retro.repos.history import KnownHistory


def read_harness(folders: Folders, secret_patterns: list[str], disk: Disk, history: KnownHistory) -> Harness:
    files, redact = Files(folders, disk, history), Redactor(secret_patterns)
    library, settings = Library(files, redact), read_settings(files)
    in_front_matter = [hook for shelf in shelves(files) for hook in read_shelf(library, shelf)]
    read_instructions(library, settings)
    of_plugins = read_plugins(library, settings.plugins)
    registered = [*_hooks_in_settings(files, settings), *in_front_matter, *of_plugins.hooks]
    if settings.last("disableAllHooks").is_on():
        registered = []
    registered, scripts = with_scripts(library, registered)
    # This adds the documents that never load, so it comes before any use of the library.
    unloaded = find_unloaded(library, settings)
    hookify_rules = read_hookify_rules(library, settings)
    servers = [*own_servers(files, settings), *of_plugins.servers]
    unaccounted = unaccounted_scripts(files, settings.absent)
    dates = dates_of(files, history.dated)
    contents = Harness(
        documents=list(library.documents.values()),
        hooks=[it.hook for it in registered],
        hook_scripts=scripts,
        unaccounted_scripts=unaccounted,
        hook_faults=find_hook_faults(files, registered),
        hookify_rules=hookify_rules,
        unloaded=unloaded,
        dead_references=find_dead_references(library, dates),
        permissions=settings.permissions,
        servers=servers,
        plugins=settings.plugins,
        absent_settings=settings.absent,
        unread=list(files.unread.values()),
    )
    return finished(contents, dates, redact)


def _hooks_in_settings(files: Files, settings: ClientSettings) -> Iterator[Registration]:
    """A handler that stands in several files runs once. It is given the place in the strongest of them."""
    found = (it for file in settings.files for it in registrations_in(files, file.text, file.root["hooks"]))
    yield from {(it.hook.event, it.hook.matcher, it.hook.command, it.hook.condition): it for it in found}.values()
