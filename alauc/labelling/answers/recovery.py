"""What became of the answers that alauc last wrote, in a file that something else has saved since.

A spreadsheet saves the file as it was when opened. The revision in its record says when that was, and so
which answers the person never saw.
"""

from dataclasses import replace
from typing import NamedTuple

from alauc.labelling.answers.file import Answer, AnswersFile


class Recovery(NamedTuple):
    file: AnswersFile  # the person's, brought up to date
    restored: list[Answer]  # given while the file was open elsewhere
    deleted: list[Answer]  # seen and taken out, or lost with the whole file or its end


def recover(saved: AnswersFile, backup: AnswersFile) -> Recovery:
    same_series = saved.record.series == backup.record.series
    is_stale = same_series and saved.record.revision < backup.record.revision
    last_seen = saved.record.last_order if same_series else 0

    # Our own lines are known by their order, and others by the row that they name.
    lines = {(a.order, "" if is_stale else a.token) for a in saved.answers if a.order <= last_seen}
    named = {name for a in saved.answers if a.order > last_seen for name in (a.token, a.key) if name}
    missing = [
        a
        for a in backup.answers
        if a.label
        and lines.isdisjoint([(a.order, a.token), (a.order, "")])
        and named.isdisjoint([a.token, a.key])
    ]
    if not is_stale:
        return Recovery(saved, [], missing)

    undone = {(order, label) for order, label, when in backup.record.undone if when > saved.record.revision}
    kept = without(saved.answers, [(a.order, a.label) in undone for a in saved.answers])
    restored = [a._replace(place="a line that a save erased") for a in missing if a.order > last_seen]
    file = replace(
        saved,
        record=backup.record,
        answers=kept + restored,
        note_columns=tuple(
            dict.fromkeys([*saved.note_columns, *(name for a in restored for name, _ in a.notes)])
        ),
    )
    return Recovery(file, restored, [a for a in missing if a.order <= last_seen])


def without(answers: list[Answer], taken_back: list[bool]) -> list[Answer]:
    """A line that holds someone's notes stays, without its label."""
    pairs = zip(answers, taken_back, strict=True)
    return [a._replace(label="") if gone else a for a, gone in pairs if not gone or a.notes]
