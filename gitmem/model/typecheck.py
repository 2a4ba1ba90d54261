"""Gives parsed values the types that their fields prescribe, noting each one that does not fit."""

import datetime
import math
import re
import sys
from collections.abc import Callable
from typing import Any

from gitmem.model import constraints, limits, names
from gitmem.model.kinds import UNTYPED, Field
from gitmem.model.values import NOT_UTF8, Fields, Flaw, Place, Plain
from gitmem.model.yaml_write import inline
from gitmem.secret_scan import mask
from gitmem.text import BOOLEANS, one_line

_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
_DECIMAL = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
_EXPECTED = {
    **dict.fromkeys(("string", "text"), "text"),
    "ref": "an entity's id",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "date": "a date such as 2026-01-31",
}
_CUT_OFF = "is not a field; in a record, quote a value that holds a comma, and put a space after each colon"


def typed(field: Field, value: Any, flaws: list[Flaw], place: Place = ()) -> Any:
    """`value` as its field's type. A value that does not fit is returned as it is, so none is lost."""
    if field.type == "any":
        return guessed(value)
    if field.type in _CONVERTERS:
        result = _CONVERTERS[field.type](value)
    elif field.item:
        result = _typed_list(field, value, flaws, place) if isinstance(value, list | tuple) else None
    else:
        result = _typed_record(field, value, flaws, place) if isinstance(value, dict) else None
    if result is None:
        flaw = _flaw(field, place, f"must be {_expected(field)}, not {_described(field, value)}")
        flaws.append(flaw._replace(code=NOT_UTF8) if isinstance(value, str) and _string(value) is None else flaw)
        return guessed(value)
    if field.one_line and ("\n" in result or "\r" in result):
        flaws.append(_flaw(field, place, "must be a single line"))
    if field.rules:
        if isinstance(result, str) and result not in (choices := field.rules.get("allowed", (result,))):
            alike = [choice for choice in choices if choice.casefold() == result.casefold()]
            result = alike[0] if len(alike) == 1 else result
        for message in constraints.violations(field.rules, result):
            flaws.append(_flaw(field, place, message))
    return result


def guessed(value: Any) -> Any:
    """A value that no field describes, typed as YAML 1.2 would where that loses nothing."""
    if isinstance(value, dict):
        return {str(key): guessed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [guessed(item) for item in value]
    if isinstance(value, Plain):
        guess = {"true": True, "false": False}.get(value, _number(value))
        return guess if guess is not None and inline(guess) == value else str(value)
    return value if value is None or isinstance(value, str | int | float) else str(value)


def unknown_field(record: Field, name: str) -> str:
    near = names.nearest(name, record.fields)
    known = ", ".join(field for field in record.fields if field not in ("kind", "conflicts"))
    return "is not a known field" + (names.did_you_mean(near) or f"; the fields are {known}")


def _typed_record(record: Field, value: dict[str, Any], flaws: list[Flaw], place: Place) -> Fields:
    result = {}
    for name, item in value.items():
        field = record.fields.get(name)
        if field and field.takes_any_text and isinstance(item, str) and item.isascii():  # most values
            result[name] = _as_str(item)
            continue
        if field is None:
            # In {note: fast, cheap} the comma ends the note, and "cheap" becomes a field without a value.
            is_cut_off = item is None and place
            # Suggestions are slow, and only so many flaws are ever shown.
            advice = unknown_field(record, str(name)) if len(flaws) <= limits.MAX_PROBLEMS_PER_FILE else "is unknown"
            flaws.append(Flaw((*place, str(name)), _CUT_OFF if is_cut_off else advice))
        elif item is None or (item == [] and field.type != "any"):
            continue
        result[str(name)] = typed(field or UNTYPED, item, flaws, (*place, name))
    for name in record.required_names:
        item = result.get(name)
        if item is None or (isinstance(item, str) and not item.strip()):
            flaws.append(_flaw(record.fields[name], (*place, name), "is required"))
    return result


def _typed_list(field: Field, value: Any, flaws: list[Flaw], place: Place) -> list[Any]:
    assert field.item
    if field.item.takes_any_text and all(isinstance(item, str) and item.isascii() for item in value):  # most lists
        return list(map(str, value))
    result, seen = [], set()
    for index, item in enumerate(value):
        if item is None or item == {}:
            flaws.append(Flaw((*place, index), "is empty; remove it, or quote it if 'null' is meant as a word"))
            result.append(item)
            continue
        result.append(typed(field.item, item, flaws, (*place, index)))
        identity = field.identity(result[-1]) if field.key else None
        if identity in seen:
            flaws.append(Flaw((*place, index), f"has the same {', '.join(field.key)} as an earlier record"))
        elif identity:
            seen.add(identity)
    return result


def _flaw(field: Field, place: Place, message: str) -> Flaw:
    return Flaw(place, f"{message} ({field.guide})" if field.guide else message)


def _expected(field: Field) -> str:
    if field.item:
        return f"a list, such as [{_example(field.item)}]"
    return _EXPECTED.get(field.type) or f"a record, such as {_example(field)}"


def _example(field: Field) -> str:
    return "{" + ", ".join(f"{name}: ..." for name in field.fields) + "}" if field.fields else "a, b"


def _described(field: Field, value: Any) -> str:
    if isinstance(value, dict):
        return "a mapping" + ("" if field.item else "; quote text that holds ': '")
    if isinstance(value, list | tuple):
        return "a list"
    if isinstance(value, str) and _string(value) is None:
        return "bytes that are not UTF-8"
    return one_line(mask(repr(value)), 60)  # masked first: a secret cut short would not be recognised


def _string(value: Any) -> str | None:
    if not isinstance(value, str) or (not value.isascii() and re.search("[\ud800-\udfff]", value)):
        return None
    return _as_str(value)


def _as_str(text: str) -> str:
    """An id or a choice recurs in thousands of files, which a write may hold at once."""
    return str(text) if " " in text or len(text) > names.MAX_ID_LENGTH else sys.intern(str(text))


def _integer(value: Any) -> int | None:
    if isinstance(value, str):
        return int(value) if _INTEGER.fullmatch(value) else None
    return _integer(str(value)) if type(value) is int else None


def _number(value: Any) -> int | float | None:
    if (whole := _integer(value)) is not None:
        return whole
    if isinstance(value, str) and re.fullmatch(_DECIMAL, value):
        value = float(value)
    return value if isinstance(value, float) and math.isfinite(value) else None


def _boolean(value: Any) -> bool | None:
    return BOOLEANS.get(str(value).lower()) if isinstance(value, str | bool) else None


def _date(value: Any) -> str | None:
    if type(value) is datetime.date:
        return value.isoformat()
    try:
        is_date = isinstance(value, str) and datetime.date.fromisoformat(value).isoformat() == value
    except ValueError:
        return None
    return str(value) if is_date else None


_CONVERTERS: dict[str, Callable[[Any], Any]] = dict.fromkeys(("string", "text", "ref"), _string)
_CONVERTERS |= {"integer": _integer, "number": _number, "boolean": _boolean, "date": _date}
SCALAR_TYPES = tuple(_CONVERTERS)
