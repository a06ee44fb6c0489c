"""All the dead references of the loaded documents."""

from harness_retro.harness.contents import DeadReference
from harness_retro.harness.finishing import Dates
from harness_retro.harness.library import Library
from harness_retro.harness.references.names import dead_names
from harness_retro.harness.references.passages import passages_of
from harness_retro.harness.references.paths import dead_paths
from harness_retro.harness.references.tasks import dead_tasks


def find_dead_references(library: Library, dates: Dates) -> list[DeadReference]:
    """The user's documents and the plugins' serve every project, so only a repository's own are judged."""
    files, found = library.files, list[DeadReference]()
    for checkout in files.checkouts:
        passages = [
            passage
            for path, document in library.documents.items()
            if checkout.is_in_git and files.checkout_of(path) is checkout
            if document.scope in ("project", "local") and document.loading != "never" and path.suffix == ".md"
            for passage in passages_of(path, document, dates.get(document.place.file, []))
        ]
        if passages:
            found += dead_paths(files, checkout, passages)
            found += dead_tasks(files, checkout, passages)
            found += dead_names(library, checkout, passages)
    return sorted(dict.fromkeys(found), key=lambda it: (it.place.file, it.place.line))
