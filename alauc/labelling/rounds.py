"""One round with files: take in the batch that was filled in, keep its labels, and write the next."""

import shutil
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from alauc.files.readers import read_table
from alauc.files.writers import check_output, write_table
from alauc.labelling.adviser import PROBABILITY, RANK, SCORE
from alauc.labelling.answers import (
    Answer,
    Labels,
    answers_path,
    load_answers,
    locate,
    merge,
    read_answers,
    save_answers,
)
from alauc.labelling.sheet import Sheet
from alauc.labelling.suggest import Advice
from alauc.learn.labels import label_key
from alauc_core import Sampler


def play_round(
    sheet: Sheet,
    output: Path,
    ranked: Path | None,
    n: int,
    sampler: str | Sampler,
    learner: Any,
    seed: int,
    handed_back: Sequence[Path] = (),
    answers: Path | None = None,
    progress: bool = True,
) -> tuple[pd.DataFrame, list[str]]:
    """The batch, and what was done to the files.

    Labels in an existing `output` count as handed back. Nothing is written until every check has passed.
    """
    kept_at = answers_path(sheet, answers)
    _check_distinct(
        {"the input": sheet.path, "the answers file": kept_at, "the batch": output, "the ranking": ranked}
    )
    kept = load_answers(kept_at, sheet)
    in_output = _labels_in(output, sheet)
    labels = merge(sheet, kept, *(read_answers(path, sheet) for path in handed_back), in_output)
    if ranked is not None:
        check_output(ranked, len(sheet))
        _check_nothing_lost(ranked, sheet, labels)

    advice = Advice(sheet, labels, sampler, learner, seed, progress)
    batch, ranking = advice.batch(n), None if ranked is None else advice.ranking()
    news = []
    if sheet.was_output:
        news.append(f"{sheet.name} was written by alauc. For the next batch, name the original table.")

    if new := set(labels.answers) - set(kept):
        save_answers(kept_at, labels.answers)
    if labels.answers:
        news.append(f"{kept_at} keeps your {len(labels.answers):,} answers ({len(new):,} new).")
    if in_output:  # it may hold notes as well as labels
        names = (output.with_suffix(f".round{i}{output.suffix}") for i in count(1))
        copy = shutil.copy2(output, next(name for name in names if not name.exists()))
        news.append(f"The batch that you filled in is now {copy}.")
    write_table(_for_file(batch), output, sheet.delimiter)
    if ranked is not None and ranking is not None:
        write_table(_for_file(ranking), ranked, sheet.delimiter)
        news.append(f"Wrote all {len(ranking):,} rows, ranked, to {ranked}.")
    if len(batch):
        news.append(
            f"Wrote {len(batch)} rows to {output}. Fill in their {str(sheet.label)!r} column "
            "(or write skip), save, and run this again."
        )
    return batch, news


def _for_file(table: pd.DataFrame) -> pd.DataFrame:
    return table.round({SCORE: 6, PROBABILITY: 6})


def _check_distinct(paths: dict[str, Path | None]) -> None:
    given = [(role, path) for role, path in paths.items() if path is not None]
    for i, (role, path) in enumerate(given):
        for other_role, other in given[:i]:
            if path.resolve() == other.resolve() or (
                path.exists() and other.exists() and path.samefile(other)
            ):
                raise ValueError(
                    f"Writing {role} to {path} would overwrite {other_role}. Choose another name."
                )


def _labels_in(path: Path, sheet: Sheet) -> list[Answer]:
    """The labels in a file that is about to be replaced, which must be one that we wrote."""
    check_output(path)
    if not path.exists() or path.stat().st_size == 0:
        return []
    cells = read_table(path, str(sheet.label)).cells
    if RANK not in cells:
        raise ValueError(
            f"{path} exists and has no {RANK} column, so it will not be overwritten. Choose another name."
        )
    return read_answers(cells, sheet, path.name)


def _check_nothing_lost(ranked: Path, sheet: Sheet, labels: Labels) -> None:
    typed = _labels_in(ranked, sheet)
    for answer, row in zip(typed, locate(sheet, typed), strict=True):
        if row >= 0 and label_key(labels.typed[row]) is None:
            raise ValueError(
                f"The label on {answer.place} is nowhere else. Pass that file to --labels, or delete it."
            )
