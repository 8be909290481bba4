"""Whether some answers are about this table and label column, or another."""

import numpy as np
from numpy.typing import NDArray

from alauc.files.table import same_name
from alauc.labelling.answers.batches import Origin, Source
from alauc.labelling.answers.file import Record
from alauc.labelling.answers.format1 import misread_cells
from alauc.labelling.answers.matching import Matcher, Matches
from alauc.labelling.keys import Keys
from alauc.labelling.sheet import Sheet


def claim(source: Source, sheet: Sheet, matcher: Matcher, record: Record) -> NDArray[np.intp]:
    """The row of each answer, or -1. Answers about another table or label column are refused."""
    theirs, ours = source.origin, Origin.of(sheet)
    whose = (theirs.table or "another table") + (f" (sheet {theirs.sheet})" if theirs.sheet else "")
    way_out = "choose another answers file" if source.named_by_user else "write this batch elsewhere with -o"
    way_out = f"Nothing was changed. Run alauc on that to take them in, or {way_out}."
    if theirs.label and not same_name(theirs.label, ours.label):
        raise ValueError(
            f"The labels in {source.name} are for the column {theirs.label!r} of {whose}. {way_out}"
        )

    both_named = bool(theirs.table and ours.table)
    renamed = both_named and theirs.table != ours.table
    moved = both_named and theirs.folder not in ("", ours.folder)
    foreign = renamed or moved or (both_named and theirs.sheet != ours.sheet)
    still_there = renamed and sheet.path is not None and sheet.path.with_name(theirs.table).exists()
    # Naming the id vouches for it, unless the answers may be lying here from another table.
    surely_ours = bool(theirs.label) and not foreign
    vouched = sheet.reading.id is not None and (surely_ours or (source.named_by_user and not still_there))
    matches = _best_matches(source, sheet, matcher, vouched)

    is_its_own = still_there and not source.named_by_user and theirs.table != record.table
    if is_its_own or (foreign and not vouched and matches.unchanged.mean() <= 0.5):
        where = " in another folder" if moved else ""
        if not still_there:
            way_out += f" If this is that table, edited, say so with --id COLUMN --labels {source.name}."
        raise ValueError(f"The labels in {source.name} are for {whose}{where}, not this table. {way_out}")
    if matches.only_ids_agree:
        by_name = "" if surely_ours or source.named_by_user else f" --labels {source.name}"
        raise ValueError(
            f"The rows in {source.name} have ids of {sheet.name} but other cells, so they seem to be of "
            f"another table. If so, move that file away. If they are the same rows, say so "
            f"with --id {matcher.keys.id}{by_name}."
        )
    if len(source.answers) >= 3 and (matches.rows < 0).all():
        first = source.answers[0]
        raise ValueError(
            f"None of the {len(source.answers)} answers belongs to a row of {sheet.name}; the first is "
            f"{first.key!r}, on {first.place}. If they are for another table, move their file away."
        )
    return matches.rows


def _best_matches(source: Source, sheet: Sheet, matcher: Matcher, vouched: bool) -> Matches:
    """Answers of format 1 may be about the table as it was read in the wrong encoding."""
    matches = matcher.match(source.answers, vouched)
    amiss = matches.only_ids_agree or (matches.rows < 0).any()
    if not amiss or source.origin.label or (cells := misread_cells(sheet)) is None:
        return matches
    again = Matcher(Keys(cells, matcher.keys.labels, sheet.matrix, None, {})).match(source.answers, vouched)
    return max(matches, again, key=lambda found: (not found.only_ids_agree, (found.rows >= 0).sum()))
