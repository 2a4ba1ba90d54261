"""Tells who sent a prompt. Scripts' and other agents' messages come through the same hook as the user's."""

from __future__ import annotations

import re

from gitmem.agents.base import Agent, text_in
from gitmem.agents.events import MACHINE

TYPE_CHECKING = False  # spares the hot paths the import of typing
if TYPE_CHECKING:
    from typing import Any

# Harnesses put words of their own around these messages, so nothing in a prompt that opens with one is the user's.
_TAGS = r"""cross-session-message|channel|teammate-message|agent-message|coordinator-message|scheduled-task
|external-event|queued-notification|tick|heartbeat|subagent_notification|hook_prompt|<autonomous-loop[\w-]*"""
_OPENINGS = (
    "Another Claude session sent a message",
    "A peer session sent a message",
    "The coordinator sent a message",
    "A message arrived in the bound thread",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
    "System: Please continue.",
)


def sender_of(agent: Agent, payload: dict[str, Any]) -> str:
    is_machines = payload.get("agent_id") or is_delivered(text_in(payload, "prompt").lstrip())
    return MACHINE if is_machines else agent.sender(payload)


def is_delivered(prompt: str) -> bool:
    return is_from_another_sender(prompt) or is_one_element(prompt)


def is_from_another_sender(prompt: str) -> bool:
    if prompt.startswith("["):
        return "NOT USER INPUT]" in prompt[:100]
    if not prompt.startswith("<"):
        return prompt.startswith(_OPENINGS)
    return bool(re.match(rf"(?x)<(?:{_TAGS})[\s>]", prompt))


def is_one_element(text: str) -> bool:
    """For marks that are yet to be invented: one element, named as programs name things."""
    element = re.match(r"<([a-z]+[-_][\w-]+)[\s>]", text) if text.startswith("<") else None  # compiling is slow
    return bool(element and text.rstrip().endswith(f"</{element[1]}>") and text.count(f"</{element[1]}>") == 1)
