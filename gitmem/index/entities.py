"""Queries on the cache's entities, for `show`, `list`, `status` and the checks of a write."""

from __future__ import annotations

import json

from gitmem.index.view import DamagedCacheError, Index, today
from gitmem.rows import namedtuple
from gitmem.text import printable

TYPE_CHECKING = False  # spares the hot paths the import of typing
if TYPE_CHECKING:
    from typing import Any

# SQL: of the files that share an id, `f` is the one that counts.
IS_THE_ENTITY = "NOT EXISTS (SELECT 1 FROM files o WHERE o.id = f.id AND (o.rank, o.path) < (f.rank, f.path))"

# `fields` is None if the file cannot be read. `problems` are as `Problem` takes them.
StoredFile = namedtuple("StoredFile", "path kind blob text fields problems")
FileRow = namedtuple("FileRow", "path kind mode blob")
ListRow = namedtuple("ListRow", "id kind name summary until names_a_branch")
# Past so many ids only the latest one's rows are kept; all would be a tenth of a large write's memory.
_MOST_KEPT = 1000


def decoded(stored: str | None) -> Any:
    try:
        return None if stored is None else json.loads(stored)
    except (ValueError, TypeError) as error:
        raise DamagedCacheError(str(error)) from None


def closed_as(kind: str, fields: dict[str, Any]) -> str | None:
    """Why default reads leave a memory out: superseded, retracted or expired. None if they do not."""
    if kind != "memory":
        return None
    if fields.get("status") in ("superseded", "retracted"):
        return str(fields["status"])
    return "expired" if str(fields.get("expires", "9999")) < today() else None


def finished_as(kind: str, fields: dict[str, Any]) -> str | None:
    """A task's status if nothing is left to do. Unlike a closed memory, it stays in lists."""
    return str(fields["status"]) if kind == "task" and fields.get("status") in ("done", "cancelled") else None


def branch_of(kind: str, fields: dict[str, Any]) -> str | None:
    """The only branch of the code on which a memory holds, if it is so limited."""
    branch = fields.get("branch") if kind == "memory" else None
    return printable(branch) or None if isinstance(branch, str) else None


def all_files(index: Index, at_most: int) -> list[tuple[str, str, str]] | None:
    """The path, blob and text of every file; None if there are more than `at_most`."""
    if index.database.execute("SELECT 1 FROM files LIMIT 1 OFFSET ?", (at_most,)).fetchone():
        return None
    return index.database.execute("SELECT path, blob, text FROM files ORDER BY path").fetchall()


def reviewable(index: Index) -> list[tuple[str, str, Any]]:
    """The id, kind and fields of each entity that has something which can go stale. Closed memories cannot."""
    names = ("anchors", "expires", "locations", "read_first", "related")
    has_any = " OR ".join(f"""instr(fields, '"{name}":')""" for name in names)
    query = f"""
        SELECT id, kind, fields FROM files f WHERE until != '' AND ({has_any}) AND {IS_THE_ENTITY}
        UNION ALL SELECT id, kind, fields FROM shared WHERE until != '' AND ({has_any}) AND twin IS NULL ORDER BY id
    """
    return [(entity_id, kind, decoded(fields)) for entity_id, kind, fields in index.database.execute(query)]


def stored_file(index: Index, entity_id: str) -> StoredFile | None:
    """One of a team's has no path and no text."""
    query = "SELECT path, kind, blob, text, fields, problems FROM files WHERE id = ? ORDER BY rank, path LIMIT 1"
    for path, kind, blob, text, fields, problems in index.database.execute(query, (entity_id,)).fetchall():
        return StoredFile(path, kind, blob, text, decoded(fields), decoded(problems) or [])
    if index.has_teams:
        query = "SELECT kind, blob, fields FROM shared WHERE id = ?"
        for kind, blob, fields in index.database.execute(query, (entity_id,)).fetchall():
            return StoredFile("", kind, blob, "", decoded(fields), [])
    return None


def files_of(index: Index, entity_id: str) -> tuple[FileRow, ...]:
    """Each file with this id, the entity's own first."""
    files: tuple[FileRow, ...] | None = index.files_by_id.get(entity_id)
    if files is None:
        query = "SELECT path, kind, mode, blob FROM files WHERE id = ? ORDER BY rank, path"
        files = tuple(map(FileRow._make, index.database.execute(query, (entity_id,))))
        if files and len(index.files_by_id) >= _MOST_KEPT:
            index.files_by_id.popitem()
        index.files_by_id[entity_id] = files
    return files


def named(index: Index, folded_name: str) -> list[tuple[str, str]]:
    """The path and id of each file that has this name or alias."""
    return index.database.execute("SELECT path, id FROM names WHERE folded = ?", (folded_name,)).fetchall()


def named_for_short(index: Index, folded_name: str) -> list[tuple[str, str]]:
    return index.database.execute("SELECT path, id FROM short_names WHERE name = ?", (folded_name,)).fetchall()


def short_names_of(index: Index, entity_id: str) -> list[str]:
    """The shortest first."""
    query = "SELECT s.name FROM files f JOIN short_names s USING (path) WHERE f.id = ? ORDER BY length(s.name)"
    return index.column(query, entity_id)


def projects(index: Index) -> list[tuple[str, Any]]:
    """The id and fields of each."""
    query = f"SELECT id, fields FROM files f WHERE bulk = 0 AND kind = 'project' AND {IS_THE_ENTITY}"
    return [(entity_id, decoded(fields) or {}) for entity_id, fields in sorted(index.database.execute(query))]


def projects_by_name(index: Index) -> dict[str, str]:
    """The id for each folded id, name, alias and short name of a project."""
    query = """
        WITH projects AS (SELECT path FROM files WHERE bulk = 0 AND kind = 'project')
        SELECT name, id FROM short_names WHERE path IN projects
        UNION ALL SELECT folded, id FROM names WHERE path IN projects
    """
    return dict(index.database.execute(query))


def spelled(index: Index, spelling: str) -> list[tuple[str, str]]:
    return index.database.execute("SELECT path, id FROM names WHERE spelling = ?", (spelling,)).fetchall()


def names_near(index: Index, folded_name: str) -> dict[str, str]:
    """A bounded pool of names to make suggestions from, with their ids."""
    query = """
        SELECT * FROM (SELECT id, id FROM files WHERE id >= ?1 ORDER BY id LIMIT 100)
        UNION SELECT * FROM (SELECT id, id FROM files WHERE id < ?1 ORDER BY id DESC LIMIT 100)
        UNION SELECT * FROM (SELECT id, id FROM files WHERE id LIKE '%' || ?2 || '%' ORDER BY id LIMIT 100)
        UNION SELECT * FROM (SELECT id, id FROM files WHERE bulk = 0 ORDER BY kind, id LIMIT 3000)
        UNION SELECT * FROM (SELECT folded, id FROM names ORDER BY folded, id LIMIT 3000)
    """
    return dict(index.database.execute(query, (folded_name, folded_name[-6:])))


def page(
    index: Index,
    kind: str | None,
    include_closed: bool,
    limit: int,
    offset: int,
    about: str | None = None,
    with_teams: bool = False,
) -> list[ListRow]:
    """Entities in list order. A limit of -1 is none."""
    of_kind = "bulk IN (0, 1) AND kind = :kind AND" if kind else ""
    refers = "SELECT 1 FROM refs r WHERE target = :about AND r.bulk = f.bulk AND r.id = f.id AND field = 'about'"
    of_kind += f" EXISTS ({refers}) AND" if about else ""
    of_teams = """
        UNION ALL SELECT id, kind, team_id, summary, until, instr(fields, '"branch":'), kind = 'memory' FROM shared
        WHERE twin IS NULL AND kind != 'project' AND until >= :day
        AND kind = coalesce(:kind, kind) AND about = coalesce(:about, about)
    """
    query = f"""
        SELECT id, kind, name, summary, until, instr(fields, '"branch":'), bulk
        FROM files f WHERE {of_kind} until >= :day AND {IS_THE_ENTITY} {of_teams if with_teams else ""}
        ORDER BY bulk, kind, id LIMIT :limit OFFSET :offset
    """
    values = {"kind": kind, "day": "" if include_closed else today(), "limit": limit, "offset": offset, "about": about}
    return [ListRow(*row) for *row, _ in index.database.execute(query, values)]


def count_of_invalid(index: Index) -> int:
    return int(index.column("SELECT count(*) FROM files WHERE coalesce(problems, '[]') != '[]'")[0])


def counts_by_kind(index: Index) -> dict[str, int]:
    return dict(index.total("SELECT kind, count(DISTINCT id) FROM files GROUP BY bulk, kind ORDER BY kind"))


def paths_of_kind(index: Index, kind: str) -> list[tuple[str, int, str]]:
    """The path, mode and blob of every file of a kind."""
    query = "SELECT path, mode, blob FROM files WHERE bulk IN (0, 1) AND kind = ? ORDER BY id"
    return index.database.execute(query, (kind,)).fetchall()


def misplaced(index: Index) -> list[str]:
    """The ids of the entities whose file is in the wrong folder."""
    return index.column(f"SELECT id FROM files f WHERE rank = 1 AND {IS_THE_ENTITY} ORDER BY id")


def shown_referrers(index: Index, target: str, limit: int) -> tuple[list[dict[str, str]], int]:
    """The id, kind and field of the first refs to `target`, and how many there are."""
    source, values = "FROM refs WHERE target = ? AND until >= ?", (target, today())
    first = _refs(index, f"SELECT id, kind, field {source} ORDER BY bulk, id, field LIMIT {limit}", *values)
    if len(first) < limit:
        return first, len(first)
    [(count,)] = index.total(f"SELECT count(*) {source}", *values)
    return first, count


def refs_in(index: Index, path: str, limit: int) -> list[dict[str, Any]]:
    """The target's id and kind (None if it does not exist), and the field, of each ref in a file."""
    query = """
        SELECT target, (SELECT kind FROM files WHERE id = target), field FROM refs INDEXED BY refs_by_path
        WHERE path = ? ORDER BY field, target LIMIT ?
    """
    return _refs(index, query, path, limit)


def _refs(index: Index, query: str, *values: object) -> list[dict[str, Any]]:
    return [dict(zip(("id", "kind", "field"), row, strict=True)) for row in index.database.execute(query, values)]


def referring_paths(index: Index, target: str, include_weak: bool) -> list[str]:
    query = "SELECT DISTINCT path FROM refs WHERE target = ? AND (? OR NOT weak) ORDER BY bulk, id"
    return index.column(query, target, include_weak)


def kinds(index: Index) -> dict[str, Any]:
    """Each kind's description; None for a broken one."""
    stored = decoded(index.column("SELECT kinds FROM state")[0])
    return {name: kind and kind["description"] for name, kind in sorted(stored.items())}


def file_problems(index: Index) -> list[dict[str, Any]]:
    """What is wrong inside single files, the schema and the settings included."""
    query = "SELECT problems FROM state UNION ALL SELECT problems FROM files WHERE problems IS NOT NULL"
    return [problem for problems in index.column(query) for problem in decoded(problems)]


def paths_with_secrets(index: Index) -> list[str]:
    return index.column("SELECT path FROM files WHERE problems NOT NULL AND has_secret")


def with_conflicts(index: Index) -> list[tuple[str, Any]]:
    """The id and fields of each entity in which a sync has recorded conflicting values."""
    query = f"""
        SELECT id, fields FROM files f INDEXED BY files_in_conflict WHERE in_conflict AND {IS_THE_ENTITY} ORDER BY id
    """
    return [(entity_id, decoded(fields)) for entity_id, fields in index.database.execute(query)]


def with_sources(index: Index) -> list[tuple[str, Any]]:
    """The id and fields of each memory that may say where it came from."""
    has_sources = """instr(fields, '"sources":')"""
    query = f"SELECT id, fields FROM files f WHERE kind = 'memory' AND {has_sources} AND {IS_THE_ENTITY}"
    return [(entity_id, decoded(fields)) for entity_id, fields in index.database.execute(query)]


def duplicated_ids(index: Index) -> list[str]:
    return index.column("SELECT id FROM files GROUP BY id HAVING count(*) > 1")


def with_broken_refs(index: Index) -> list[str]:
    """The path of each file with a ref to nothing, or to the wrong kind."""
    query = """
        WITH wanted AS (SELECT DISTINCT target, target_kind FROM refs WHERE NOT weak),
        broken AS (
            SELECT * FROM wanted w WHERE NOT coalesce((
                SELECT coalesce(w.target_kind, kind) = kind FROM files WHERE id = w.target ORDER BY rank, path
            ), 0)
        )
        SELECT DISTINCT path FROM broken b JOIN refs r ON r.target = b.target AND r.target_kind IS b.target_kind
        WHERE NOT weak
    """
    return index.column(query)
