"""Words what is wrong with a rejected config. msgspec tells only of the first mistake, so it is asked of each part."""

from collections.abc import Iterator
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

from auditor.config.schema import ConfigFile, RuleId
from auditor.config.settings import Table
from auditor.config.spelling import did_you_mean

Place = tuple[str | int, ...]
Mistake = tuple[Place, str]


def explain(table: Any, prefix: str) -> str:
    """A line for each mistake, which starts with its key. `prefix` is the table's own key in its file."""
    lines = []
    for place, problem in _mistakes(table, ConfigFile, ()):
        steps = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in place)
        lines.append(f"{(prefix + steps).removeprefix('.')}: {problem}")
    return "\n  ".join(lines)


def _mistakes(value: Any, shape: Any, place: Place) -> Iterator[Mistake]:
    try:
        msgspec.convert(value, shape)
    except msgspec.ValidationError as rejection:
        shape = _meant_shape(value, shape)
        yield from list(_mistakes_within(value, shape, place)) or [(place, _problem(value, shape, place, rejection))]


def _meant_shape(value: Any, shape: Any) -> Any:
    """The type without its constraints. Of a table and its short form as a string, the one that the value is like."""
    if get_origin(shape) in (Union, UnionType):
        shape = get_args(shape)[isinstance(value, str)]
    return get_args(shape)[0] if get_origin(shape) is Annotated else shape


def _mistakes_within(value: Any, shape: Any, place: Place) -> Iterator[Mistake]:
    if get_origin(shape) is tuple and isinstance(value, list):
        for index, item in enumerate(value):
            yield from _mistakes(item, get_args(shape)[0], (*place, index))
    elif get_origin(shape) is dict and isinstance(value, dict):
        for key, item in value.items():
            for part, part_shape in zip((key, item), get_args(shape), strict=True):
                yield from _mistakes(part, part_shape, (*place, key))
    elif _is_table(shape) and isinstance(value, dict):
        fields = {field.name: field for field in msgspec.structs.fields(shape)}
        for key, item in value.items():
            if key in fields:
                yield from _mistakes(item, fields[key].type, (*place, key))
            else:
                yield (*place, key), f"unknown key; {did_you_mean(key, fields)}"
        missing = (name for name, field in fields.items() if field.required and name not in value)
        yield from (((*place, name), "this key is required") for name in missing)


def _problem(value: Any, shape: Any, place: Place, rejection: Exception) -> str:
    if place == ("version",):
        return f"this auditor reads version {get_args(shape)[0]}, not {value!r}"
    if place[:1] == ("waivers",) and isinstance(value, list) and len(place) > 1:
        return "this has come under [waivers]; a key of its own goes above the file's first table"
    if place[:1] == ("waivers",):
        return 'a waiver needs a reason, as in "ID" = "why this is acceptable"'
    if get_origin(shape) is Literal:
        what = "unknown rule" if shape is RuleId else f"`{value}` is not allowed"
        return f"{what}; {did_you_mean(str(value), get_args(shape))}"
    if shape is str:
        return "must not be blank" if isinstance(value, str) else "must be a string"
    if _is_table(shape) and isinstance(value, dict):
        return str(rejection)
    is_list = get_origin(shape) is tuple
    entry = _meant_shape({}, get_args(shape)[0]) if is_list else shape
    if place and _is_table(entry):
        return (
            f"must be a list of tables, each headed [[{place[0]}]], with the keys {', '.join(entry.__struct_fields__)}"
        )
    if is_list:
        return "must not be empty" if value == [] else "must be a list"
    return "must be a table"


def _is_table(shape: Any) -> bool:
    return isinstance(shape, type) and issubclass(shape, Table)
