"""Reads YAML into plain data without guessing any scalar's type.

It works on parser events rather than through a loader: that is where depth and size can be
limited before they do harm, where duplicate keys show, and where `no` is still two letters.
"""

import re
import sys
from collections.abc import Iterator
from typing import Any

import yaml
from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent, StreamEndEvent

from gitmem.model import limits
from gitmem.model.values import DUPLICATE_KEY, Flaw, Place, Plain, as_list
from gitmem.text import UnreadableError

Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# Events need only the parser, which is quicker to set up than a loader.
_Parser: Any = yaml.cyaml.CParser if yaml.__with_libyaml__ else Loader  # type: ignore[attr-defined]

_TOO_DEEP = f"is nested deeper than {limits.MAX_DEPTH} levels"
_TOO_MANY = f"has more than {limits.MAX_NODES:,} values"
_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_STANDARD_TAGS = frozenset(
    f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "timestamp", "seq", "map")
)
# YAML 1.1 parsers break lines at these three, YAML 1.2 and every editor do not. While parsing,
# noncharacters (which text never holds) take their place.
_FALSE_BREAKS = "\x85\u2028\u2029"
_STAND_INS = "\ufdd0\ufdd1\ufdd2"
_HIDE = str.maketrans(_FALSE_BREAKS, _STAND_INS)
_RESTORE = str.maketrans(_STAND_INS, _FALSE_BREAKS)


class ParseError(UnreadableError):
    """`fault` is the message without its advice, for a caller that has better advice to give."""

    def __init__(self, fault: str, line: int | None, advice: str = "") -> None:
        super().__init__(f"{fault}; {advice}" if advice else fault, line)
        self.fault = fault


def parse(text: str, flaws: list[Flaw], is_export: bool = False) -> Any:
    """The one document in `text`. Duplicate keys are added to `flaws`; worse raises `ParseError`.

    An export holds many entities, so it may be as large as it is. Its aliases still cannot make it much larger.
    """
    allowance = len(text) if is_export else 0
    may_be_too_large = not is_export and len(text) > limits.MAX_FILE_BYTES // 4
    if may_be_too_large and len(text.encode(errors="replace")) > limits.MAX_FILE_BYTES:
        raise ParseError(limits.TOO_LARGE_FAULT, None, limits.TOO_LARGE_ADVICE)
    hidden = hide_false_breaks(text)
    try:
        return _Reader(hidden, flaws, hidden is not text, allowance).document()
    except yaml.MarkedYAMLError as error:
        raise _explained(error, text) from None
    except (yaml.YAMLError, UnicodeError):
        control = re.search("[\0-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]", text)
        line = text.count("\n", 0, control.start()) + 1 if control else None
        raise ParseError("holds a control character or broken text", line, "remove it") from None


def hide_false_breaks(text: str) -> str:
    if text.isascii() or not any(character in text for character in _FALSE_BREAKS):
        return text
    return text.translate(_HIDE)


def split_documents(text: str) -> Iterator[tuple[int, str]]:
    """Each document of a stream, with the comments above it and the number of lines before it."""
    lines: list[str] = []
    skipped, has_content = 0, False
    marker_at: int | None = None
    for number, line in enumerate([*text.removesuffix("\n").split("\n"), "---"]):
        is_marker = line[:3] in ("---", "...") and line[3:4] in ("", " ", "\t")
        if has_content and not is_marker:
            lines.append(line)
            continue
        if has_content:
            yield skipped, "\n".join(lines) + "\n"
            lines, skipped, has_content, marker_at = [], number, False, None
        # A blank line stands in for what is dropped, so that line numbers stay right.
        if is_marker:
            if marker_at is not None:
                lines[marker_at] = ""
            marker_at = len(lines)
        is_dropped = line.startswith("%") or (is_marker and line[0] == ".")
        lines.append("" if is_dropped else line)
        after_marker = lines[-1][3:] if is_marker else lines[-1]
        has_content = after_marker.lstrip()[:1] not in ("", "#")


class _Reader:
    def __init__(self, text: str, flaws: list[Flaw], restore: bool, allowance: int) -> None:
        self._most_nodes, self._most_characters = limits.MAX_NODES + allowance, limits.MAX_FILE_BYTES + allowance
        self._next = _Parser(text).get_event
        self._flaws = flaws
        self._restore = restore
        self._anchors: dict[str, tuple[Any, int, int, int]] = {}
        self._nodes = self._characters = self._deepest = 0

    def document(self) -> Any:
        self._next()
        if type(self._next()) is StreamEndEvent:
            return None
        value = self._value(self._next(), ())
        self._next()
        if self._nodes > self._most_nodes:
            raise ParseError(_TOO_MANY, 1)
        while type(start := self._next()) is not StreamEndEvent:
            if self._value(self._next(), ()) is not None:
                raise ParseError("holds a second YAML document", _line(start), "a file takes one")
            self._next()
        return value

    def _value(self, event: Any, place: Place) -> Any:
        kind = type(event)
        if kind is AliasEvent:
            return self._alias(event, place)
        if event.tag and event.tag not in _STANDARD_TAGS:
            raise ParseError(f"has the YAML tag {event.tag!r}", _line(event), "quote a value that starts with '!'")
        nodes, characters, deepest = self._nodes, self._characters, self._deepest
        self._nodes += 1
        if self._nodes > self._most_nodes:
            raise ParseError(_TOO_MANY, _line(event))
        self._deepest = len(place)
        if kind is ScalarEvent:
            value: Any = self._scalar(event)
        elif len(place) >= limits.MAX_DEPTH:
            raise ParseError(_TOO_DEEP, _line(event))
        else:
            value = self._mapping(place) if kind is MappingStartEvent else self._sequence(place)
        if event.anchor:
            size = (self._nodes - nodes, self._characters - characters, self._deepest - len(place))
            self._anchors[event.anchor] = (value, *size)
        self._deepest = max(self._deepest, deepest)
        return value

    def _scalar(self, event: Any) -> str | None:
        text: str = event.value.translate(_RESTORE) if self._restore else event.value
        self._characters += len(text)
        if event.style or (event.tag and event.tag.endswith("str")):
            return text
        return None if text in _NULLS else Plain(text)

    def _sequence(self, place: Place) -> list[Any]:
        items: list[Any] = []
        while type(event := self._next()) is not SequenceEndEvent:
            items.append(self._value(event, (*place, len(items))))
        return items

    def _mapping(self, place: Place) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        inherited: list[Any] = []
        while type(event := self._next()) is not MappingEndEvent:
            if type(event) is not ScalarEvent:
                raise ParseError("has a key that is not a name", _line(event), "quote text with braces")
            key, inner = sys.intern(event.value), self._next()  # thousands of files may be in memory at once
            if type(inner) is ScalarEvent and not (inner.tag or inner.anchor):  # nearly always, so kept short
                self._nodes += 2
                value: Any = self._scalar(inner)
            else:
                self._nodes += 1
                value = self._value(inner, (*place, key))
            if key == "<<" and not event.style:
                inherited += as_list(value)
            elif key in mapping:
                self._flaws.append(Flaw((*place, key), "is a duplicate key; keep one", _line(event), DUPLICATE_KEY))
            else:
                mapping[key] = value
        for source in inherited:
            if not isinstance(source, dict):
                raise ParseError("has a '<<' that does not name a mapping", _line(event))
            mapping |= {key: value for key, value in source.items() if key not in mapping}
        return mapping

    def _alias(self, event: Any, place: Place) -> Any:
        if event.anchor not in self._anchors:
            raise ParseError("has an unknown alias", _line(event), "quote a value that starts with '*'")
        value, nodes, characters, depth = self._anchors[event.anchor]
        self._nodes += nodes
        self._characters += characters
        self._deepest = max(self._deepest, len(place) + depth)
        if self._nodes > self._most_nodes or self._characters > self._most_characters:
            limit = f"{limits.MAX_NODES:,} values or 1 MiB"
            raise ParseError(f"grows past {limit} once its aliases are expanded", _line(event))
        if self._deepest > limits.MAX_DEPTH:
            raise ParseError(_TOO_DEEP, _line(event))
        return value


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _explained(error: yaml.MarkedYAMLError, text: str) -> ParseError:
    if marker := re.search("^<{7} ", text, re.MULTILINE):
        line = text.count("\n", 0, marker.start()) + 1
        return ParseError("holds git conflict markers", line, "keep one side and remove them")
    problem = error.problem or "syntax error"
    if "nesting depth" in problem:
        return ParseError(_TOO_DEEP, error.problem_mark.line + 1 if error.problem_mark else None)
    # For something left open, the place where it began says more than the end of the file.
    is_unclosed = "end of stream" in problem or "flow" in (error.context or "") or "':'" in problem
    mark = (error.context_mark if is_unclosed else None) or error.problem_mark
    lines = text.split("\n")
    number = min(mark.line, len(lines) - 1) if mark else 0
    if "\t" in lines[number].removesuffix(lines[number].lstrip()):
        advice = "indent with spaces, not tabs"
    elif lines[number].startswith("```"):
        advice = "remove the Markdown code fence"
    elif ":\xa0" in text:
        advice = "a colon is followed by a no-break space; type an ordinary one"
    elif "mapping values" in problem:
        advice = "quote a value that holds ': '"
    else:
        advice = "check the indentation, and quote a value that starts with punctuation"
    return ParseError(f"is not valid YAML ({problem})", number + 1, advice)
