"""Finding the row that each answer is about: by its token, else by its id, else by its cells.

Where two rows could be meant, the answer gets none.
"""

import re
from collections import Counter, defaultdict
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from alauc.labelling.answers.file import Answer
from alauc.labelling.answers.format1 import OLD_TOKEN, old_text, old_tokens
from alauc.labelling.answers.likeness import read_cells
from alauc.labelling.answers.search import FEW, Quotes, Search
from alauc.labelling.keys import ROW_KEY, TOKEN, Keys, is_position, quoted_text

Differing = dict[int, set[Any]]  # by the answer's position, the columns in which its row is unlike it
_CUT_SHORT = re.compile(r"\d{15}0+")  # spreadsheets turn digits past the 15th to zeros


class Matches(NamedTuple):
    rows: NDArray[np.intp]  # -1 for none
    unchanged: NDArray[np.bool_]  # the row still has the cells that were answered
    only_ids_agree: bool  # as when another table numbers its rows alike


class Matcher:
    def __init__(self, keys: Keys) -> None:
        self.keys, self.cells, self._search = keys, keys.cells, Search(keys)
        self._names = {str(name).casefold(): name for name in self.cells}

    def match(self, answers: list[Answer], trust_ids: bool = False) -> Matches:
        """Each step may change `rows` and `unchanged`."""
        answers = [_by_its_key(a) if _has_two_tokens(a) else a for a in answers]
        rows, unchanged = self._by_token(answers)
        retyped = self._retyped(answers, rows)
        for i in (i for i in retyped if answers[i].order):  # in the answers file, people go by the key
            answers[i], unchanged[i] = _by_its_key(answers[i]), False
        for i, row in self._by_id({i: a for i, a in enumerate(answers) if not a.token}).items():
            rows[i] = row
        if self.keys.matrix is not None:  # its rows are not quoted whole
            return Matches(rows, unchanged, False)

        self._follow_sorted_cells(answers, rows, unchanged)
        if torn := [answers[i] for i, row in retyped.items() if rows[i] != row]:
            raise ValueError(
                f"The row on {torn[0].place} has the {torn[0].key_column} {torn[0].key!r} but the "
                f"{ROW_KEY} of another row. Correct the one, or blank the other; nothing was changed."
            )
        quotes = {int(i): self._in_our_names(answers[i].cells) for i in np.flatnonzero(~unchanged)}
        differing = self._search.differing({i: quotes[i] for i in quotes if rows[i] >= 0}, rows)
        unchanged[[i for i, names in differing.items() if not names and len(quotes[i]) > 1]] = True
        lost = {i: quotes[i] for i in quotes if rows[i] < 0}
        for i, row in self._search.find(lost, answers, set(rows)).items():
            rows[i], unchanged[i] = row, len(quotes[i]) > 1 or self.keys.id is None

        idless = {i: {n: cell for n, cell in quotes[i].items() if n != self.keys.id} for i in quotes}
        self._follow_renumbering(answers, idless, differing, rows, unchanged)
        only_ids_agree = not trust_ids and self._doubt_ids(idless, differing, rows, unchanged)
        return Matches(rows, unchanged, only_ids_agree)

    def _by_token(self, answers: list[Answer]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        rows, unchanged = self.keys.find(answer.token for answer in answers)
        if old := [i for i, answer in enumerate(answers) if OLD_TOKEN.fullmatch(answer.token)]:
            rows[old] = self._old_tokens.get_indexer([answers[i].token for i in old])
            unchanged[old] = rows[old] >= 0
        return rows, unchanged

    def _by_id(self, answers: dict[int, Answer]) -> dict[int, int]:
        """The row that alone has each answer's id, or -1."""
        by_column = defaultdict(list)
        for i, answer in answers.items():
            name = self._names.get(answer.key_column.casefold())
            if answer.key and name is not None:
                by_column[name].append(i)
        rows: dict[int, int] = {}
        for name, at in by_column.items():
            wanted = old_text(pd.Series([answers[i].key for i in at]))
            ids = old_text(self.cells[name]).reset_index(drop=True).drop_duplicates(keep=False)
            found = np.append(ids.index, -1)[pd.Index(ids).get_indexer(wanted)]
            found[read_cells(wanted).slack >= 1] = -1  # it lost its last digits
            rows |= dict(zip(at, found.tolist(), strict=True))
        return rows

    def _retyped(self, answers: list[Answer], rows: NDArray[np.intp]) -> dict[int, int]:
        """Answers whose id a person has changed to that of another row than their token's, and that row."""
        id = self.keys.id
        at = [i for i, a in enumerate(answers) if rows[i] >= 0 and a.key_column == str(id)]
        if id is None or not at:
            return {}
        ids = quoted_text(self.cells[id].iloc[rows[at]])
        changed = {
            i: {id: answers[i].key}
            for i, was in zip(at, ids, strict=True)
            if answers[i].key != was and not _CUT_SHORT.fullmatch(answers[i].key)
        }
        unlike = {i: answers[i] for i, names in self._search.differing(changed, rows).items() if names}
        return {i: row for i, row in self._by_id(unlike).items() if row >= 0}

    def _follow_sorted_cells(self, answers: list[Answer], rows: Any, unchanged: Any) -> None:
        """If only some of a batch's columns were sorted, a label goes with the cells that stand beside it."""
        typed = {
            i: self._in_our_names(a.cells) for i, a in enumerate(answers) if unchanged[i] and not a.order
        }
        astray = {i: typed[i] for i, names in self._search.differing(typed, rows).items() if names}
        for i, row in self._search.find(astray, answers, set()).items():
            rows[i] = row

    def _follow_renumbering(
        self, answers: list[Answer], idless: Quotes, differing: Differing, rows: Any, unchanged: Any
    ) -> None:
        """Ids that were dealt out afresh lead to the wrong rows, and then the other cells know better."""
        doubted = {i: idless[i] for i, names in differing.items() if 2 * len(names) >= len(idless[i]) > 0}
        moved = self._search.find(doubted, answers, set(), in_part=True)
        if len(moved) > 1:  # no accident, so no id is taken at its word
            rest = {i: idless[i] for i in idless if rows[i] < 0 or differing.get(i)}
            moved |= self._search.find(rest, answers, set(), in_part=True)
            rows[list(doubted)] = -1
        rows[list(moved)], unchanged[list(moved)] = list(moved.values()), True

    def _doubt_ids(self, idless: Quotes, differing: Differing, rows: Any, unchanged: Any) -> bool:
        """Whether the rows share only their ids with the answers. If just a few do, those lose their rows."""
        telling = {n for i in differing for n in idless[i] if n is not None and self._search.chance[n] < 0.5}
        changed = [i for i in differing if rows[i] >= 0 and not unchanged[i]]
        counts, n_found = Counter(name for i in changed for name in differing[i]), (rows >= 0).sum()
        if n_found >= FEW and telling and all(counts[name] > n_found / 3 for name in telling):
            return True
        if len(telling) >= FEW:  # the id of a deleted row, given to a new one
            rows[[i for i in changed if telling <= differing[i]]] = -1
        return False

    @cached_property
    def _old_tokens(self) -> pd.Index:
        return old_tokens(self.cells, self.keys.matrix)

    def _in_our_names(self, cells: dict[str, str]) -> dict[Any, str]:
        named = {self._names.get(name.casefold()): cell for name, cell in cells.items()}
        return {
            n: cell for n, cell in named.items() if not is_position(n) or len(named) == 1 or n == self.keys.id
        }


def _has_two_tokens(answer: Answer) -> bool:
    return answer.key_column == ROW_KEY and answer.key != answer.token and bool(TOKEN.fullmatch(answer.key))


def _by_its_key(answer: Answer) -> Answer:
    """Less the token and the cells of the row that the line was about before its key was changed."""
    return answer._replace(token=answer.key if answer.key_column == ROW_KEY else "", quote="")
