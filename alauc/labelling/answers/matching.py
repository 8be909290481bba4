"""Finding the row that each answer is about: by its token, else by its id, else by its cells.

Where two rows could be meant, the answer gets none.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from alauc.labelling.answers.file import Answer
from alauc.labelling.answers.format1 import OLD_TOKEN, old_text, old_tokens
from alauc.labelling.answers.likeness import MOST_SLACK, Cells, read_cells, read_columns
from alauc.labelling.keys import MOST_QUOTED, ROW_KEY, TOKEN, Keys, cell_hashes, is_position, quoted_text

Quotes = dict[int, dict[Any, str]]  # by the answer's position; a key of None marks a column that is gone
_SAMPLE = 1_000  # rows, to see how varied a column is
_FEW = 3  # answers that must show a thing for it to be no accident


class Matches(NamedTuple):
    rows: NDArray[np.intp]  # -1 for none
    unchanged: NDArray[np.bool_]  # the row still has the cells that were answered
    only_ids_agree: bool  # as when another table numbers its rows alike


class Matcher:
    def __init__(self, keys: Keys) -> None:
        self.keys, self.cells = keys, keys.cells
        self._names = {str(name).casefold(): name for name in self.cells}
        self._indexes: dict[Any, tuple[NDArray[np.float64], NDArray[np.intp]]] = {}

    def match(self, answers: list[Answer], trust_ids: bool = False) -> Matches:
        rows, unchanged = self.keys.find(answer.token for answer in answers)
        if old := [i for i, answer in enumerate(answers) if OLD_TOKEN.fullmatch(answer.token)]:
            rows[old] = self._old_tokens.get_indexer([answers[i].token for i in old])
            unchanged[old] = rows[old] >= 0
        self._by_id(answers, rows)
        if self.keys.matrix is not None:  # its rows are not quoted whole
            return Matches(rows, unchanged, False)

        # If only some of a batch's columns were sorted, a label goes with the cells that stand beside it.
        typed = {
            i: self._in_our_names(a.cells) for i, a in enumerate(answers) if unchanged[i] and not a.order
        }
        astray = {i: typed[i] for i, names in self._differing(typed, rows).items() if names}
        for i, row in self._by_cells(astray, answers, set()).items():
            rows[i] = row

        quotes = {int(i): self._in_our_names(answers[i].cells) for i in np.flatnonzero(~unchanged)}
        differing = self._differing({i: quotes[i] for i in quotes if rows[i] >= 0}, rows)
        unchanged[[i for i, names in differing.items() if not names and len(quotes[i]) > 1]] = True
        lost = {i: quotes[i] for i in quotes if rows[i] < 0}
        for i, row in self._by_cells(lost, answers, set(rows)).items():
            rows[i], unchanged[i] = row, len(quotes[i]) > 1 or self.keys.id is None

        # Ids that were dealt out afresh lead to the wrong rows, and then the other cells know better.
        idless = {i: {n: cell for n, cell in quotes[i].items() if n != self.keys.id} for i in quotes}
        doubted = {
            i: idless[i] for i, names in differing.items() if len(names) > (len(idless[i]) - 1) / 2 >= 0
        }
        if moved := self._by_cells(doubted, answers, set(), in_part=True):
            rest = {i: idless[i] for i in quotes if rows[i] < 0 or differing.get(i)}
            moved |= self._by_cells(rest, answers, set(), in_part=True) if len(moved) > 1 else {}
            rows[list(doubted if len(moved) > 1 else moved)] = -1
            rows[list(moved)], unchanged[list(moved)] = list(moved.values()), True
        if trust_ids:
            return Matches(rows, unchanged, False)

        telling = {n for i in differing for n in idless[i] if n is not None and self._chance[n] < 0.5}
        counts = Counter(
            name for i in differing if rows[i] >= 0 and not unchanged[i] for name in differing[i]
        )
        n_found = int((rows >= 0).sum())
        strange = n_found >= _FEW and bool(telling) and all(counts[name] > n_found / 3 for name in telling)
        if not strange and len(telling) >= _FEW:  # the id of a deleted row, given to a new one
            rows[[i for i, names in differing.items() if telling <= names and not unchanged[i]]] = -1
        return Matches(rows, unchanged, strange)

    @cached_property
    def _old_tokens(self) -> pd.Index:
        return old_tokens(self.cells, self.keys.matrix)

    @cached_property
    def _chance(self) -> dict[Any, float]:
        """How often two rows agree in each column."""
        sample = self.cells.iloc[:: max(1, len(self.cells) // _SAMPLE)]
        return {n: float((quoted_text(c).value_counts(normalize=True) ** 2).sum()) for n, c in sample.items()}

    def _in_our_names(self, cells: dict[str, str]) -> dict[Any, str]:
        named = {self._names.get(name.casefold()): cell for name, cell in cells.items()}
        return {
            n: cell for n, cell in named.items() if not is_position(n) or len(named) == 1 or n == self.keys.id
        }

    def _by_id(self, answers: list[Answer], rows: NDArray[np.intp]) -> None:
        """For answers with no token: those of format 1, and lists that people made themselves."""
        by_column = defaultdict(list)
        for i, answer in enumerate(answers):
            if not answer.token and answer.key and answer.key_column != ROW_KEY:
                by_column[self._names.get(answer.key_column.casefold())].append(i)
        for name, at in by_column.items():
            if name is not None:
                wanted = old_text(pd.Series([answers[i].key for i in at]))
                ids = old_text(self.cells[name]).reset_index(drop=True).drop_duplicates(keep=False)
                found = np.append(ids.index, -1)[pd.Index(ids).get_indexer(wanted)]
                rows[at] = np.where(read_cells(wanted).slack >= 1, -1, found)  # it lost its last digits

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

    def _differing(self, quotes: Quotes, rows: NDArray[np.intp]) -> dict[int, set[Any]]:
        return {
            i: {name for name, same in zip(names, alike, strict=True) if not same}
            for at, names, wanted in self._groups(quotes)
            for i, alike in zip(at, wanted.like(self._read(rows[at], names)), strict=True)
        }

    def _by_cells(
        self, quotes: Quotes, answers: list[Answer], taken: set[int], in_part: bool = False
    ) -> dict[int, int]:
        found: dict[int, int] = {}
        for at, names, wanted in self._groups(quotes):
            whole = not in_part and None not in quotes[at[0]]
            nearest: dict[int, tuple[int, frozenset[Any], bool]] = {}
            for k, (rows, cells) in enumerate(self._candidates(names, wanted)):
                i, alike = at[k], cells.like(wanted.at(k))
                if len(rows) == 0:
                    continue
                agreeing = alike.sum(1)
                best = np.flatnonzero(agreeing == agreeing.max())
                if whole and alike[best[0]].all():
                    if (row := self._one_of(rows[best], names, answers[i], taken)) is not None:
                        found[i] = row
                        taken.add(row)
                elif len(best) == 1 and agreeing.max() >= len(names) / 2:
                    off, row = ~alike[best[0]], int(rows[best[0]])
                    became_dates = (cells.dated[best[0]] != wanted.dated[k])[off].all()
                    has_the_id = self.keys.id in names and (
                        np.flatnonzero(alike[:, names.index(self.keys.id)]).tolist() == best.tolist()
                    )
                    if has_the_id and agreeing.max() > len(names) / 2 and row not in taken:
                        found[i] = row
                    else:
                        nearest[i] = row, frozenset(names[j] for j in np.flatnonzero(off)), became_dates

            # A column is passed over only if it was rewritten, and the others tell the rows apart without it.
            counts = Counter(off for _, off, _ in nearest.values())
            rewritten = [off for off, count in counts.items() if count >= max(_FEW, len(answers) / 2)]
            passed: dict[frozenset[Any], bool] = {}
            for i, (row, off, became_dates) in nearest.items():
                if (became_dates or any(off <= others for others in rewritten)) and row not in taken:
                    if off not in passed:
                        passed[off] = self._tell_rows_apart([name for name in names if name not in off])
                    if passed[off]:
                        found[i] = row
                        taken.add(row)
        return found

    def _candidates(self, names: list[Any], wanted: Cells) -> Iterator[tuple[NDArray[np.intp], Cells]]:
        """For each answer, the rows that come near it in one of the most varied columns, and their cells."""
        varied = sorted(range(len(names)), key=lambda j: self._chance[names[j]])[:3]
        varied = [j for j in varied if self._chance[names[j]] < 0.02] or varied[:1]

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
            if len(set(cell_hashes(seen))) > 1 or names == [self._names.get(answer.key_column.casefold())]:
                return None
        token = TOKEN.fullmatch(answer.token)
        copy = int(token[3] or 1) if token else 1
        rows = rows[np.argsort(self.keys.copies[rows], kind="stable")][copy - 1 :].tolist()
        return next((row for row in rows if row not in taken), rows[0] if rows else None)

    def _tell_rows_apart(self, names: list[Any]) -> bool:
        distinct = len(pd.unique(cell_hashes(self.cells[names])))
        return distinct >= 0.99 * len(pd.unique(self.keys.hashes))
