"""Brings the built-in kinds up to the installed version, keeping the user's own changes."""

import json
import re
import shlex
import sys

from gitmem import resources
from gitmem.core import schema_edits, three_way
from gitmem.core.context import Context
from gitmem.core.workspace import Workspace
from gitmem.model import paths, provenance
from gitmem.model.field_merge import FieldMerge
from gitmem.store import create, git
from gitmem.store.objects import Commit
from gitmem.version import __version__

# The built-in files as the last upgrade brought them: the base for the next one's merge.
# Until there is one, the repository's first commit has them.
_PRISTINE = f"{paths.SCHEMAS}.built-in/"
_PRISTINE_VERSION = f"{_PRISTINE}VERSION"


def upgrade_edit(workspace: Workspace) -> None:
    objects, first = workspace.objects, _first_commit(workspace)
    recorded = workspace.document(_PRISTINE_VERSION)
    version = recorded.text.strip() if recorded else provenance.split(first.message)[1].get(provenance.VERSION, "0")
    if _numbers(version) > _numbers(__version__):
        workspace.notes.append(f"the kinds are from gitmem {version}, which is newer than this one; left as they are")
        return
    for path, text in resources.built_in_schemas().items():
        pristine_path = _PRISTINE + path.removeprefix(paths.SCHEMAS)
        base = workspace.entry(pristine_path) or objects.entry(first.tree, path)
        new = objects.add_blob(text.encode())
        if base == new:
            continue
        sides = ({path: base} if base else {}, three_way.files_for(workspace, path), {path: new})
        for conflict in three_way.merge_into(workspace, path, sides, FieldMerge(lambda clash: True)):
            workspace.notes.append(f"kept your own {conflict.field or 'version'} of {path}")
        workspace.put_entry(pristine_path, new)
        workspace.put_file(_PRISTINE_VERSION, f"{__version__}\n")
    schema_edits.reshard(workspace)
    workspace.subject = f"Upgrade the built-in kinds to gitmem {__version__}"


def refresh_hook(context: Context) -> None:
    if context.repository.root and create.hook_state(context.repository) == "outdated":
        create.install_hook(context.repository)


def package_command() -> str:
    """The command that updates gitmem itself from where it was installed. It never names the bare package."""
    from importlib import metadata
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    try:
        distribution = metadata.distribution("gitmem")
        origin = json.loads(distribution.read_text("direct_url.json") or "{}")
        installer = (distribution.read_text("INSTALLER") or "").strip()
    except metadata.PackageNotFoundError:
        origin, installer = {}, ""
    url = origin.get("url", "PATH_OR_GIT_URL")
    if "vcs_info" in origin:
        revision = origin["vcs_info"].get("requested_revision")
        source = f"git+{url}" + (f"@{revision}" if revision else "")
    else:
        source = url2pathname(urlsplit(url).path) if url.startswith("file:") else url
    source, python = shlex.quote(source), shlex.quote(sys.executable)
    if origin.get("dir_info", {}).get("editable"):
        return f"git -C {source} pull"
    if re.search(r"[\\/]pipx[\\/]", sys.prefix):
        return f"pipx install --force {source}"
    if re.search(r"[\\/]uv[\\/]tools[\\/]", sys.prefix):
        return f"uv tool install --reinstall {source}"
    if installer == "uv":
        return f"uv pip install --python {python} --reinstall {source}"
    return f"{python} -m pip install --upgrade --force-reinstall {source}"


def _first_commit(workspace: Workspace) -> Commit:
    arguments = ("rev-list", "--first-parent", "--max-parents=0", workspace.index.commit, "--")
    return workspace.objects.commit(git.run(workspace.context.repository, *arguments).decode().split()[0])


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]{1,9}", version)[:3]]
