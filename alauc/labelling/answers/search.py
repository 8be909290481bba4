"""Finding rows by the cells that answers quote, which a spreadsheet may have rewritten on either side."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from alauc.labelling.answers.file import Answer
from alauc.labelling.answers.likeness import MOST_SLACK, Cells, read_cells, read_columns
from alauc.labelling.keys import MOST_QUOTED, TOKEN, Keys, cell_hashes, quoted_text

Quotes = dict[int, dict[Any, str]]  # by the answer's position; a key of None marks a column that is gone
FEW = 3  # answers that must show a thing for it to be no accident
_SAMPLE = 1_000  # rows, to see how varied a column is


class NearMiss(NamedTuple):
    """The one row that is most like an answer, though not in every column."""

    row: int
    differing: frozenset[Any]
    became_dates: bool  # in all of those columns, as SEPT1 does


class Search:
    def __init__(self, keys: Keys) -> None:
        self.keys, self.cells = keys, keys.cells
        self._indexes: dict[Any, tuple[NDArray[np.float64], NDArray[np.intp]]] = {}

    @cached_property
    def chance(self) -> dict[Any, float]:
        """How often two rows agree in each column."""
        sample = self.cells.iloc[:: max(1, len(self.cells) // _SAMPLE)]
        return {n: float((quoted_text(c).value_counts(normalize=True) ** 2).sum()) for n, c in sample.items()}

    def differing(self, quotes: Quotes, rows: NDArray[np.intp]) -> dict[int, set[Any]]:
        """The columns in which each quote is unlike its row."""
        return {
            i: {name for name, same in zip(names, alike, strict=True) if not same}
            for at, names, wanted in self._groups(quotes)
            for i, alike in zip(at, wanted.like(self._read(rows[at], names)), strict=True)
        }

    def find(
        self, quotes: Quotes, answers: list[Answer], taken: set[int], in_part: bool = False
    ) -> dict[int, int]:
        """The row of each quote that has one. Rows that are found join `taken`."""
        found: dict[int, int] = {}
        for at, names, wanted in self._groups(quotes):
            whole = not in_part and None not in quotes[at[0]]
            misses: dict[int, NearMiss] = {}
            for k, (rows, cells) in enumerate(self._candidates(names, wanted)):
                if len(rows) == 0:
                    continue
                i, alike = at[k], cells.like(wanted.at(k))
                agreeing = alike.sum(1)
                best, share = np.flatnonzero(agreeing == agreeing.max()), agreeing.max() / len(names)
                if whole and share == 1:
                    if (row := self._one_of(rows[best], names, answers[i], taken)) is not None:
                        found[i] = row
                        taken.add(row)
                elif len(best) == 1 and share >= 0.5:
                    row, off = int(rows[best[0]]), ~alike[best[0]]
                    id = self.keys.id
                    alone_has_the_id = id in names and rows[alike[:, names.index(id)]].tolist() == [row]
                    if alone_has_the_id and share > 0.5 and row not in taken:
                        found[i] = row
                    else:
                        became_dates = (cells.dated[best[0]] != wanted.dated[k])[off].all()
                        misses[i] = NearMiss(row, frozenset(compress(names, off)), became_dates)
            found |= self._despite_rewriting(misses, names, len(answers), taken)
        return found

    def _despite_rewriting(
        self, misses: dict[int, NearMiss], names: list[Any], n_answers: int, taken: set[int]
    ) -> dict[int, int]:
        """A column is passed over only if it was rewritten, and the others tell the rows apart without it."""
        counts = Counter(miss.differing for miss in misses.values())
        rewritten = [columns for columns, count in counts.items() if count >= max(FEW, n_answers / 2)]
        can_do_without = cache(lambda off: self._tell_rows_apart([name for name in names if name not in off]))
        found = {}
        for i, (row, differing, became_dates) in misses.items():
            was_rewritten = became_dates or any(differing <= columns for columns in rewritten)
            if was_rewritten and row not in taken and can_do_without(differing):
                found[i] = row
                taken.add(row)
        return found

    def _groups(self, quotes: Quotes) -> Iterator[tuple[list[int], list[Any], Cells]]:
        """Answers that quote the same columns, those columns, and what the answers have in them."""
        groups = defaultdict(list)
        for i, quote in quotes.items():
            groups[tuple(quote)].append(i)
        for columns, at in groups.items():
            if names := [name for name in columns if name is not None]:
                yield at, names, read_columns([pd.Series([quotes[i][name] for i in at]) for name in names])

    def _read(self, rows: Any, names: list[Any]) -> Cells:
        """The table's first rows are read along, since they help to settle how its dates are written."""
        along = np.union1d(rows, np.arange(min(_SAMPLE, len(self.cells)))).astype(np.intp)
        cells = read_columns([quoted_text(self.cells[name].iloc[along]) for name in names])
        return cells.at(along.searchsorted(rows))

    def _candidates(self, names: list[Any], wanted: Cells) -> Iterator[tuple[NDArray[np.intp], Cells]]:
        """For each answer, the rows that come near it in one of the most varied columns, and their cells."""
        varied = sorted(range(len(names)), key=lambda j: self.chance[names[j]])[:3]
        varied = [j for j in varied if self.chance[names[j]] < 0.02] or varied[:1]

        def near(k: int) -> NDArray[np.intp]:
            parts = []
            for j in varied:
                values, rows = self._index(names[j])
                for value in {wanted.value[k, j], wanted.other[k, j]}:
                    reach = MOST_SLACK * abs(value)
                    parts.append(
                        rows[values.searchsorted(value - reach) : values.searchsorted(value + reach, "right")]
                    )
            return np.unique(np.concatenate(parts))

        needed = np.zeros(len(self.cells), bool)
        for k in range(len(wanted.value)):
            needed[near(k)] = True
        cells, position = self._read(np.flatnonzero(needed), names), np.cumsum(needed) - 1
        for rows in map(near, range(len(wanted.value))):
            yield rows, cells.at(position[rows])

    def _index(self, name: Any) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """Every reading of a column's cells in rising order, and the row of each."""
        if name not in self._indexes:
            cells = read_cells(quoted_text(self.cells[name]))
            twice = np.flatnonzero(cells.other != cells.value)
            values = np.concatenate([cells.value, cells.other[twice]])
            order = np.argsort(values)
            self._indexes[name] = values[order], np.concatenate([np.arange(len(self.cells)), twice])[order]
        return self._indexes[name]

    def _one_of(
        self, rows: NDArray[np.intp], names: list[Any], answer: Answer, taken: set[int]
    ) -> int | None:
        """Several rows will do only if they are copies in all that the person saw."""
        if len(rows) > 1:
            seen = self.cells.iloc[rows] if len(names) >= MOST_QUOTED - 1 else self.cells[names].iloc[rows]
            saw_only_an_id = [str(name).casefold() for name in names] == [answer.key_column.casefold()]
            if saw_only_an_id or len(set(cell_hashes(seen))) > 1:
                return None
        token = TOKEN.fullmatch(answer.token)
        copy = int(token[3] or 1) if token else 1
        rows = rows[np.argsort(self.keys.copies[rows], kind="stable")][copy - 1 :].tolist()
        return next((row for row in rows if row not in taken), rows[0] if rows else None)

    def _tell_rows_apart(self, names: list[Any]) -> bool:
        distinct = len(pd.unique(cell_hashes(self.cells[names])))
        return distinct >= 0.99 * len(pd.unique(self.keys.hashes))
