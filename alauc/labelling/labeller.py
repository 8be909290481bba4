"""The labelling widget."""

from pathlib import Path
from typing import Any

import anywidget
import pandas as pd
import traitlets

from alauc.common.checks import check_count
from alauc.labelling.session import LEAST_OF_A_CLASS, WINDOW, Session
from alauc.learn.labels import SKIP
from alauc.present.markup import as_typed_html

A_BATCH = 20  # further labels, whose worth is forecast
SETTLED = 0.05  # of pairs reordered; a rule of thumb
_LONG = 60  # characters; a longer cell gets the whole width


class Labeller(anywidget.AnyWidget):
    """Shows one row at a time, with a button and a key for each class, Skip and Undo.

    `budget` is the number of answers that fills the progress bar. Other arguments go to `Session`:
    `answers` (the CSV that keeps them; by default beside the file), `random_every`, and those of `suggest`.
    """

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _css = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    view: Any = traitlets.Dict().tag(sync=True)  # all that the browser shows, changed at a stroke

    def __init__(self, data: Any, label: Any, budget: int = 150, **options: Any) -> None:
        check_count("budget", budget, 1)
        self.session = session = Session(data, label, **options)
        self.budget = min(budget, len(session.answered) + session.rows_left())
        super().__init__()
        self.on_msg(lambda _, message, __: self.press(message.get("action"), message.get("turn")))
        self._show("")

    def press(self, action: Any, turn: Any) -> None:
        """`action` is a class's position, "skip", "undo" or "look". It counts only in the turn on screen."""
        session, alert = self.session, ""
        if action != "look" and turn != self.view["turn"]:
            return
        try:
            if action == "undo":
                session.undo()
            elif action != "look":
                session.answer(SKIP if action == SKIP else session.choices[action])
            elif not session.refresh():
                return
        except Exception as error:  # Jupyter would hide it in the log console
            alert = str(error) if isinstance(error, ValueError | OSError) else repr(error)
        self._show(alert)

    def _show(self, alert: str) -> None:
        session = self.session
        answering = session.row is not None
        buttons: list[tuple[Any, ...]] = [
            (i, str(choice), key, answering) for i, (choice, key) in enumerate(_with_keys(session.choices))
        ]
        buttons += [(SKIP, "Skip", "s", answering), ("undo", "Undo", "u", bool(session.answered))]
        self.view = {
            "turn": self.view.get("turn", 0) + 1,
            "buttons": [
                {
                    "action": action,
                    "text": text,
                    "key": key,
                    "enabled": on,
                    "primary": isinstance(action, int),
                }
                for action, text, key, on in buttons
            ],
            "html": f'<p role="alert">{as_typed_html(alert)}</p>' * bool(alert)
            + row_html(session)
            + f'<progress max="{self.budget}" value="{len(session.answered)}"></progress>'
            + status_html(session, self.budget)
            + "<details><summary>How columns are used</summary>"
            + f"<pre>{as_typed_html(session.column_summary())}</pre></details>",
        }


def _with_keys(choices: list[Any]) -> list[tuple[Any, str]]:
    """1, 2, ... in order; but a class that is a digit has its own, or the key 1 might answer 0."""
    digits = [str(choice) for choice in choices if str(choice) in list("0123456789")]
    spare = (digit for digit in "123456789" if digit not in digits)
    return [(choice, str(choice) if str(choice) in digits else next(spare, "")) for choice in choices]


def row_html(session: Session) -> str:
    if session.row is None:
        stopped = "Labelling has stopped; your answers are saved."
        return f"<b>{stopped if session.rows_left() else 'There is nothing left to label.'}</b>"
    fields = "".join(
        f'<div style="grid-column:{"1/-1" if len(str(value)) > _LONG else "auto"}">'
        f'<div style="font-size:.85em;opacity:.7">{as_typed_html(name)}</div>'
        f'<div style="white-space:pre-wrap;min-height:1.4em">{as_typed_html(value)}</div></div>'
        for name, value in _row_cells(session).items()
    )
    grid = "display:grid;grid-template-columns:repeat(auto-fill,minmax(9em,1fr));gap:6px 16px"
    return f'<div class="alauc-row" style="{grid};line-height:1.4;overflow-wrap:anywhere">{fields}</div>'


def _row_cells(session: Session) -> pd.Series:
    """The current row as typed, led by its place in the table."""
    sheet = session.sheet
    row = sheet.cells.iloc[[session.row]].drop(columns=sheet.label).astype(object).iloc[0]
    if sheet.matrix is not None:
        entries = sheet.matrix[[session.row]].tocoo()
        row = pd.concat([row, pd.Series(entries.data, [f"[{j}]" for j in entries.col], object)])
    place = pd.Series({sheet.cells.index.name or "row": sheet.cells.index[session.row]}, dtype=object)
    return pd.concat([place, row.where(row.notna(), "")])


def status_html(session: Session, budget: int) -> str:
    counts = ", ".join(f"{count:,} {name}" for name, count in session.counts().items())
    last = f" Last answer: {session.answered[session.last_row()].label}." if session.answered else ""
    given = len(session.answered)
    tally = (
        f"{given:,} of {budget:,} answers"
        if given <= budget
        else f"{given:,} answers (the budget was {budget:,})"
    )
    positive = f" The positive class is {session.classes[1]}." if len(session.classes) == 2 else ""
    lines = [
        f"{tally}, kept in {session.path.name}.{last}",
        f"Labels in all: {counts}; {session.rows_left():,} rows left.{positive}",
        *session.notes,
    ]
    if forecast := session.forecast():
        lines.append(forecast.describe(A_BATCH))
    if session.adviser.state is None:
        lines.append("Until two classes have turned up, rows are spread out over the table.")
    elif (moved := session.movement()) is None:
        lines.append(f"How much the ranking moves will show after {WINDOW} labels.")
    else:
        advice = "it has nearly settled" if moved < SETTLED else "it is still moving"
        lines.append(f"The last {WINDOW} labels reordered {moved:.1%} of pairs in the ranking: {advice}.")
    n_random = len(session.random_labels())
    if (estimate := session.random_auc()) is not None:
        value, low, high = estimate
        lines.append(
            f"AUC on {n_random} rows drawn at random: {value:.2f} (95% interval {low:.2f} to {high:.2f})."
        )
    elif session.random_every:
        lines.append(
            f"The {n_random} rows drawn at random give no AUC until each class has {LEAST_OF_A_CLASS}."
        )
    return f'<p style="line-height:1.5">{"<br>".join(map(as_typed_html, lines))}</p>'
