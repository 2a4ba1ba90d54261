"""Works out which agent, session and host are writing."""

import os

from gitmem import secret_scan
from gitmem.core.config import Config
from gitmem.model.provenance import NO_SESSION, Author, clean_name
from gitmem.model.text import from_system

# Each harness: its name, the variables that show it is running, and those that hold its session id.
# A harness started from another inherits the outer one's variables; Claude Code is most often the
# outer one, so it comes last.
_HARNESSES = (
    ("codex", ("CODEX_THREAD_ID", "CODEX_SESSION_ID"), ("CODEX_THREAD_ID", "CODEX_SESSION_ID")),
    ("gemini", ("GEMINI_CLI", "GEMINI_SESSION_ID"), ("GEMINI_SESSION_ID",)),
    ("opencode", ("OPENCODE",), ()),
    ("cursor", ("CURSOR_AGENT", "CURSOR_CONVERSATION_ID"), ("CURSOR_CONVERSATION_ID",)),
    ("claude", ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID"), ("CLAUDE_CODE_SESSION_ID",)),
)
_NO_HARNESS = ("cli", (), ())


def current_author(config: Config, agent: str | None, session: str | None, host: str | None) -> Author:
    """Given values win over gitmem's variables, and those over the harness's own."""
    name, _, session_variables = next((h for h in _HARNESSES if _first(None, *h[1])), _NO_HARNESS)
    session = _first(session, "GITMEM_SESSION", *session_variables)
    return Author(
        agent=_first(agent, "GITMEM_AGENT") or name,
        session=None if session == NO_SESSION else session,
        host=_first(host, "GITMEM_HOST") or clean_name(config.get("host")),
    )


def _first(given: str | None, *variables: str) -> str | None:
    values = (given or "", *(from_system(os.environ.get(variable, "")) for variable in variables))
    return next(filter(None, (clean_name(secret_scan.mask(value)) for value in values)), None)
