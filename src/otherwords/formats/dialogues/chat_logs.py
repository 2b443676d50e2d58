"""Chat logs in JSON: a list of turns, or of messages with roles."""

from collections.abc import Iterator
from typing import Any

from otherwords.formats.dialogues.dialogue import Dialogue
from otherwords.formats.row import Row, field_name
from otherwords.text.turns import as_turns

LISTS = ("turns", "messages", "conversations", "dialog", "dialogue")

_TEXTS = ("content", "text", "utterance", "value")
_ROLES = ("role", "from", "speaker")
_ANSWERERS = ("assistant", "gpt", "model", "bot")
_UNSPOKEN = ("developer", "tool", "function")


def dialogue_of(row: Row) -> Dialogue:
    """One speaker's messages in a row are one turn. If an assistant speaks, only it is learned."""
    turns: list[str] = []
    roles: list[str | None] = []
    for role, text in _messages(row):
        for turn in as_turns([text]):
            if role is not None and roles[-1:] == [role]:
                turns[-1] += f" {turn}"
            else:
                turns.append(turn)
                roles.append(role)
    answers = {place for place, role in enumerate(roles) if role in _ANSWERERS}
    return Dialogue(turns, row.where, answers or None)


def _messages(row: Row) -> Iterator[tuple[str | None, str]]:
    name = next((name for name in LISTS if isinstance(row.fields.get(name), list)), None)
    if name is None:
        raise row.error('no list of turns. Write rows like {"turns": ["Hello.", "Hi!"]}.')
    for number, item in enumerate(row.fields[name], start=1):
        fields = item if isinstance(item, dict) else {"text": item}
        message = Row({field_name(k): v for k, v in fields.items()}, f"{row.where}, turn {number}")
        key = next((key for key in _ROLES if message.fields.get(key) is not None), None)
        role = field_name(str(message.fields[key])) if key else None
        # As a `role`, the system is a prompt. As a `speaker`, it is the one who answers.
        if role not in _UNSPOKEN and (role != "system" or key == "speaker"):
            yield role, _text(message)


def _text(message: Row) -> str:
    key = next((key for key in _TEXTS if key in message.fields), "content")
    content: Any = message.fields.get(key)
    if content is None and message.fields.keys() & {"tool_calls", "function_call"}:
        return ""
    if not isinstance(content, list):
        return message.text(key)
    parts = (part if isinstance(part, dict) else {"text": part} for part in content)
    return " ".join(Row(part, message.where).text("text") for part in parts if "text" in part)
