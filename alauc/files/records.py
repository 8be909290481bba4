"""Files that list records, each with its own fields: JSON Lines and RIS."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from alauc.files.table import Table, check_shape

Record = dict[str, str]
_SHAPE = "The file must hold an object on each line, or one array of objects."


class _Number(str):
    """As typed, so that a long id keeps every digit."""


_JSON = json.JSONDecoder(parse_int=_Number, parse_float=_Number, parse_constant=_Number, strict=False)


def read_json(data: bytes) -> Table:
    """An object on each line, or one array of objects."""
    if re.match(rb"\s*\[", data):
        return _table(((i, _record(item, f"Item {i}")) for i, item in enumerate(_loaded(data, 1), 1)), "row")
    lines = [(i, line) for i, line in enumerate(data.splitlines(), 1) if line.strip()]
    check_shape(len(lines), 1)
    if len(lines) == 1 and _wraps_a_table(_loaded(lines[0][1], lines[0][0])):
        raise ValueError(f"This is one JSON object with the whole table inside it. {_SHAPE}")
    return _table(((i, _record(_loaded(line, i), f"Line {i}")) for i, line in lines), "line")


def _loaded(data: bytes, line: int) -> Any:
    try:
        return _JSON.decode(data.decode())
    except json.JSONDecodeError as error:
        raise ValueError(
            f"Line {line + error.lineno - 1} is not valid JSON ({error.msg}). {_SHAPE}"
        ) from None


def _wraps_a_table(item: Any) -> bool:
    """As in {"data": [{...}, {...}]}, or an object for each column."""
    values = list(item.values()) if isinstance(item, dict) else []
    has_rows = any(isinstance(v, list) and len(v) > 1 and isinstance(v[0], dict | list) for v in values)
    return has_rows or (len(values) > 1 and all(isinstance(v, dict | list) for v in values))


def _record(item: Any, place: str) -> Record:
    if not isinstance(item, dict):
        raise ValueError(f'{place} is not a JSON object, such as {{"text": "late", "label": "yes"}}.')
    return dict(_fields(item))


def _fields(item: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in item.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}.")
        else:
            yield prefix + name, _cell(value)


def _cell(value: Any) -> str:
    if isinstance(value, str):  # JSON can escape half of an emoji, which is not valid text
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, dict):
        return ", ".join(f"{name}: {cell}" for name, cell in _fields(value))
    if isinstance(value, list):
        is_vector = len(value) > 1 and set(map(type, value)) == {_Number}
        return f"[{', '.join(value)}]" if is_vector else "; ".join(map(_cell, value))
    return "" if value is None else str(value).lower()


def read_ris(data: bytes) -> Table:
    import rispy

    lines, starts = _whole_records(data)
    tags = {"TY", "ER", *(line[:2] for line in lines if line[2:5] == "  -")}
    names = {tag: tag if tag == "UK" else rispy.TAG_KEY_MAPPING.get(tag, tag) for tag in tags}
    # With every tag a list, rispy keeps a tag that is repeated or runs over several lines.
    entries = rispy.loads(
        "\n".join(lines),
        mapping=names,
        list_tags=list(tags),
        delimiter_tags_mapping={},
        skip_unknown_tags=True,
    )
    listed = {names.get(tag) for tag in rispy.LIST_TYPE_TAGS}

    def cell(name: str, parts: Any) -> str:
        return parts if isinstance(parts, str) else ("; " if name in listed else " ").join(parts)

    records = ({name: cell(name, parts) for name, parts in entry.items()} for entry in entries)
    return _table(zip(starts, records, strict=True), "line")


def _whole_records(data: bytes) -> tuple[list[str], list[int]]:
    """The records' lines, and where each starts. rispy would drop or merge those with no TY or ER."""
    first = re.search(rb"TY(  ?)-", data)
    if first is None:
        raise ValueError("This is not RIS: no line starts a record with 'TY  - '.")
    tagged = re.compile(rf"([A-Z][A-Z0-9])\s{{{len(first[1])},2}}[-–]\s?(.*)")
    lines: list[str] = []
    starts, inside = [], False
    for number, line in enumerate(map(bytes.decode, data.splitlines()), 1):
        tag, content = match.groups() if (match := tagged.match(line)) else (None, line)
        if tag == "TY":
            lines += ["ER  - "] * inside
            starts.append(number)
            inside = True
        if inside and line.strip():
            lines.append(f"{tag}  - {content}" if tag else f"      {content}")
            inside = tag != "ER"
        elif tag not in (None, "ER"):
            raise ValueError(f"The record on line {number} does not start with 'TY  - ', as RIS requires.")
    check_shape(len(starts), 1)
    return lines + ["ER  - "] * inside, starts


def _table(numbered: Iterable[tuple[int, Record]], place: str) -> Table:
    records = dict(numbered)
    names = dict.fromkeys(name for record in records.values() for name in record)
    check_shape(len(records), len(names))
    columns = {
        name: pd.array([record.get(name, "") for record in records.values()], dtype="string[pyarrow]")
        for name in names
    }
    return Table(pd.DataFrame(columns, index=pd.Index(list(records), name=place, dtype=int)))
