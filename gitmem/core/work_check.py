"""Whether one entity's work file has been edited by hand. It is quick enough for a read, unlike asking git."""

from gitmem.core.context import Context
from gitmem.index.cache import Index
from gitmem.store import work_files
from gitmem.store.repository import MAIN


def is_hand_edited(context: Context, index: Index, path: str, blob: str, text: str) -> bool:
    repository = context.repository
    tree = repository.checkout_of(MAIN)
    if not (tree and tree.root):
        return False
    try:
        found = work_files.read(tree.root, path)
        if (found and found[1] == text.encode()) or blob in work_files.blob_ids(tree.root, path):
            return False
    except OSError:
        return False
    # A writer passing by makes the file differ too.
    return not repository.has_writer() and repository.ref(MAIN) == index.commit
