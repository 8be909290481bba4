"""One round with files: take in the batch that was filled in, keep its labels, and write the next."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd

from alauc.files.features import OURS
from alauc.files.readers import WORKBOOKS, read_table
from alauc.files.writers import check_output, write_table
from alauc.labelling.adviser import PROBABILITY, SCORE
from alauc.labelling.answers.batches import Source, check_ours, read_batch
from alauc.labelling.answers.ledger import Ledger
from alauc.labelling.answers.storage import free_name
from alauc.labelling.fitted import FittedModel
from alauc.labelling.sheet import Sheet
from alauc.labelling.suggest import ResultTables
from alauc.samplers.names import DEFAULT_SAMPLER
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
    answers: str | Path | None = None,
    progress: bool = True,
) -> tuple[pd.DataFrame, list[str]]:
    """The batch, and what was done to the files.

    Labels in an existing `output` count as handed back. Nothing is written until every check has passed.
    """
    roles = {"the input": sheet.path, "the answers file": None, "the batch": output, "the ranking": ranked}
    _check_distinct(roles | {"the answers file": Path(answers) if answers else None})
    ledger = Ledger(sheet, answers, handed_back)
    _check_distinct(roles | {"the answers file": ledger.path})
    check_output(output)
    if ranked is not None:
        check_output(ranked, len(sheet))
        if _was_edited(ranked, ledger):
            check_ours(read_table(ranked, str(sheet.label), every_row=True).cells, ranked.name)
    given = [source for path in handed_back for source in read_batch(path, sheet, ledger.keys)]

    def sources() -> list[Source]:
        if not _was_edited(output, ledger) or any(output.samefile(path) for path in handed_back):
            return given
        return given + read_batch(output, sheet, ledger.keys, to_replace=True)

    tables = ResultTables(ledger, ledger.labels(sources()), sampler, learner, seed, progress)
    batch = tables.batch(n)
    ranking = tables.ranking() if ranked is not None and tables.has_model else None
    news = []
    if sheet.was_output:
        news.append(f"{sheet.name} was written by alauc. For the next batch, name the original table.")

    news += [
        f"{other} is newer than the batch but was not read. Hand its labels back with --labels {other}."
        for other in map(output.with_suffix, WORKBOOKS)
        if other not in (sheet.path, ranked, *handed_back) and _is_newer(other, output)
    ]

    with ExitStack() as drafts:
        written = {output: _draft(batch, output, sheet.delimiter, drafts, news)}
        if ranked is not None and ranking is not None:
            written[ranked] = _draft(ranking, ranked, sheet.delimiter, drafts, news)
        digests = {path.name: str(_digest(draft)) for path, draft in written.items()}
        with ledger.changing():
            # Read again, since the batch may have been saved while the model was at work.
            earlier, read, fresh = ledger.file.record.written, _digest(output), sources()
            labels = ledger.keep(fresh, digests)
            if n_kept := sum(bool(answer.label) for answer in ledger.file.answers):
                news.append(f"{ledger.path} keeps your {n_kept:,} answers ({len(labels.new):,} new).")
            if copy := _swap(written[output], output, "round", earlier.get(output.name)):
                news.append(f"The batch as you left it is now {copy}.")
                if _digest(copy) != read:
                    news.append(f"It was saved this very moment: hand it back with --labels {copy}.")
                elif not any(source.answers for source in fresh[len(given) :]):
                    news.append(_why_no_labels(copy, sheet))
            if ranked is not None and ranked in written:
                if copy := _swap(written[ranked], ranked, "copy", earlier.get(ranked.name)):
                    news.append(
                        f"{ranked} had been changed, and is now {copy}. Labels are not read from it unless "
                        f"you pass it to --labels; correct an old answer in {ledger.path}."
                    )
                news.append(f"Wrote all {len(sheet):,} rows, ranked, to {ranked}.")
    if ranked is not None and ranking is None:
        news.append(f"{ranked} must wait: ranking needs labels of two classes.")
    if len(batch):
        news.append(
            f"Wrote {len(batch)} rows to {output}. Fill in their {str(sheet.label)!r} column "
            "(or write skip), save, and run this again."
        )
    return batch, news


def write_scores(
    sheet: Sheet,
    new: Path,
    output: Path,
    learner: Any,
    seed: int,
    handed_back: Sequence[Path] = (),
    answers: str | Path | None = None,
    new_sheet: str | None = None,
) -> list[str]:
    """Score the file `new` by the sheet's model, and say what was done. Only `output` is written."""
    ledger = Ledger(sheet, answers, handed_back)
    inputs = [("the new rows", new), ("the table", sheet.path), ("the answers file", ledger.path)]
    for role, path in [*inputs, *(("a batch", batch) for batch in handed_back)]:
        _check_distinct({role: path, "the scores": output})
    check_output(output)
    labels = ledger.labels(
        [source for path in handed_back for source in read_batch(path, sheet, ledger.keys)]
    )
    model = FittedModel(ResultTables(ledger, labels, DEFAULT_SAMPLER, learner, seed, progress=True))
    table = model.reader.table(new, new_sheet)
    scored = model.scored(table)
    news = [model.summary_, *(f"{new.name}: {note}" for note in scored.attrs["notes"])]
    with ExitStack() as drafts:
        draft = _draft(scored, output, table.delimiter, drafts, news)
        if copy := _swap(draft, output, "copy", _digest(draft)):
            news.append(f"The earlier {output} is now {copy}.")
    return [*news, f"Wrote the {len(scored):,} rows of {new}, scored, to {output}."]


def _digest(path: Path) -> str | None:
    if not path.exists() or path.stat().st_size == 0:
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _is_newer(path: Path, other: Path) -> bool:
    return path.exists() and other.exists() and path.stat().st_mtime > other.stat().st_mtime


def _was_edited(path: Path, ledger: Ledger) -> bool:
    """Whether a file holds anything but what we last wrote to it."""
    return _digest(path) not in (None, ledger.file.record.written.get(path.name))


def _draft(table: pd.DataFrame, path: Path, delimiter: str, drafts: ExitStack, news: list[str]) -> Path:
    draft = path.resolve().with_name(f".alauc-{uuid4().hex}{path.suffix}")
    drafts.callback(draft.unlink, missing_ok=True)
    rounded = table.copy(deep=False)
    for name in (SCORE, PROBABILITY):
        rounded[name] = table[name].round(6)
    notes = write_table(rounded, draft, delimiter)
    news += [note.replace(draft.name, path.name) for note in notes]
    return draft


def _swap(draft: Path, path: Path, word: str, as_written: str | None) -> Path | None:
    """Put the draft at `path`. What was there is moved aside first, and kept unless it is as we wrote it."""
    target, aside = path.resolve(), free_name(path, word)
    try:
        if target.exists():
            draft.chmod(target.stat().st_mode)
            os.replace(target, aside)
        try:
            os.replace(draft, target)
        except OSError:
            if aside.exists():
                os.rename(aside, target)
            raise
    except PermissionError:
        raise OSError(
            f"Close {path} and run this again: it cannot be replaced. Its labels are kept."
        ) from None
    if _digest(aside) in (None, as_written):
        aside.unlink(missing_ok=True)
        return None
    return aside


def _why_no_labels(copy: Path, sheet: Sheet) -> str:
    added = [
        repr(name)
        for name in read_table(copy, str(sheet.label), every_row=True).cells
        if not str(name).startswith(OURS) and name not in sheet.cells
    ]
    columns = " or ".join(added[:3])
    advice = f" If they are under {columns}, move them over and hand it back with --labels {copy}."
    return f"It had no labels under {str(sheet.label)!r}." + advice * bool(added)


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
