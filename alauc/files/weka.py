"""ARFF, Weka's format."""

import re
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from alauc.files.table import MAX_ROWS, Table, check_shape, numbered, same_name

_WIDEST_DENSE = 500  # columns; a sparse file with more stays sparse
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[{}]|[^\s,{}]+""")
_NEEDS_REWRITING = re.compile(r"[\s%{]")
_DATE_FIELDS = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"},
    **{"HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S", "SSS": "%f", "a": "%p"},
    **{"EEEE": "%A", "EEE": "%a", "DDD": "%j", "Z": "%z", "X": "%z", "XXX": "%z", "z": "%Z"},
}


class _Plain:
    """The file in the part of ARFF that liac-arff knows, line for line.

    Weka also takes comments after a line, tabs or spaces for commas, weights, ranges and dates.
    """

    def __init__(self, data: bytes) -> None:
        self.width, self.has_weights, self.is_sparse = 0, False, False
        self.date_formats: dict[str, str] = {}
        self.lines = []
        in_data = False
        for line in map(bytes.decode, data.splitlines()):
            self.lines.append(self._row(line) if in_data else self._declaration(line))
            in_data = in_data or self.lines[-1].lower().startswith("@data")

    def _declaration(self, line: str) -> str:
        tokens = _tokens(line)
        if tokens and tokens[0].lower() == "@relation":
            return "@relation r"
        if len(tokens) < 3 or tokens[0].lower() != "@attribute":
            return " ".join(tokens)
        self.width += 1
        name, kind = tokens[1], tokens[2].lower()
        if kind == "relational":
            raise ValueError(f"The attribute {name} is relational: each cell is a table. That is not read.")
        if kind == "{":
            kind = "{" + ",".join(token for token in tokens[3:] if token != "}") + "}"
        elif kind == "date":  # the cells stay as typed
            kind = "string"
            if tokens[3:]:
                self.date_formats[name.strip("'\"")] = _strftime(tokens[3])
        elif re.match(r"(integer|real|numeric)\b", kind):
            kind = "numeric"
        return f"@attribute {name} {kind}"

    def _row(self, line: str) -> str:
        if not _NEEDS_REWRITING.search(line):
            return line
        tokens = _tokens(line)
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            tokens, self.has_weights = tokens[:-3], True
        if tokens[:1] == ["{"] and tokens[-1] == "}" and len(tokens) % 2 == 0:
            self.is_sparse = True
            return "{" + ",".join(map(" ".join, zip(tokens[1:-1:2], tokens[2::2], strict=True))) + "}"
        return ",".join(tokens) if len(tokens) == self.width else line


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _strftime(quoted: str) -> str:
    """From the pattern of Java's SimpleDateFormat."""
    pattern = (quoted[1:-1] if quoted[0] in "'\"" else quoted).replace("\\", "").replace("%", "%%")
    return re.sub(r"'(.*?)'|([A-Za-z])\2*", lambda part: part[1] or _DATE_FIELDS.get(part[0], ""), pattern)


def read_arff(data: bytes, label: str | None) -> Table:
    import arff

    if data.count(b"\n") > MAX_ROWS:
        check_shape(sum(line.lstrip()[:1] not in b"%@" for line in data.splitlines()), 1)
    plain = _Plain(data)
    is_sparse = plain.is_sparse
    try:
        content = arff.load(
            plain.lines, encode_nominal=True, return_type=arff.LOD if is_sparse else arff.DENSE
        )
    except (arff.ArffException, TypeError) as error:
        raise ValueError(f"This is not valid ARFF. {error}") from None
    rows, attributes = content["data"], content["attributes"]
    wide = is_sparse and len(attributes) > _WIDEST_DENSE
    check_shape(len(rows), 1 if wide else len(attributes))

    def column(j: int) -> Any:
        kind = attributes[j][1]
        absent = None if kind == "STRING" else 0
        values = [row.get(j, absent) if is_sparse else row[j] for row in rows]
        if isinstance(kind, list):
            levels = pd.Index(kind).unique()
            codes = np.append(levels.get_indexer(kind), -1)[[-1 if code is None else code for code in values]]
            return pd.Categorical.from_codes(codes, levels)
        return np.array(values, dtype=object if kind == "STRING" else float)

    shown = {
        j
        for j, (name, kind) in enumerate(attributes)
        if not wide or kind == "STRING" or same_name(name, label)
    }
    cells = pd.DataFrame({attributes[j][0]: column(j) for j in sorted(shown)}, index=range(len(rows)))
    matrix = _sparse_features(rows, attributes, shown) if wide else None
    notes = ["The file's instance weights are not used."] * plain.has_weights
    return Table(numbered(cells), matrix=matrix, notes=notes, date_formats=plain.date_formats)


def _sparse_features(rows: list[dict[int, Any]], attributes: list[Any], leave_out: set[int]) -> Any:
    """Numbers as they are, and a column for each level but the first, which sparse rows omit."""
    nominal = [isinstance(kind, list) for _, kind in attributes]
    starts = np.cumsum(
        [0] + [max(len(kind) - 1, 1) if isinstance(kind, list) else 1 for _, kind in attributes]
    )
    entries = [
        (i, starts[j] + value - 1, 1) if nominal[j] else (i, starts[j], np.nan if value is None else value)
        for i, row in enumerate(rows)
        for j, value in row.items()
        if j not in leave_out and (value or not nominal[j])
    ]
    row_of, column_of, values = np.array(entries, dtype=float).reshape(-1, 3).T
    return sparse.csr_matrix((values, (row_of.astype(int), column_of.astype(int))), (len(rows), starts[-1]))
