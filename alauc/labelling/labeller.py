"""The labelling widget."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import ipywidgets as widgets
import pandas as pd

from alauc.common.checks import check_count
from alauc.labelling.session import LEAST_OF_A_CLASS, WINDOW, Labelling
from alauc.learn.labels import SKIP

SETTLED = 0.05  # of pairs reordered; a rule of thumb
_MOST_COLUMNS = 200
_CELL = "padding:1px 12px 1px 0;text-align:left;vertical-align:top;white-space:pre-wrap;min-width:8em"


class Labeller(widgets.VBox):
    """Shows one row at a time, with a button for each class, Skip and Undo.

    `budget` is the number of answers that fills the progress bar. Other arguments go to `Labelling`:
    `answers` (the CSV that keeps them; by default beside the file), `random_every`, and those of `suggest`.
    """

    def __init__(self, data: Any, label: Any, budget: int = 150, **options: Any) -> None:
        check_count("budget", budget, 1)
        self.session = session = Labelling(data, label, **options)
        self.buttons = {
            choice: self._button(str(choice), partial(session.answer, choice), "primary")
            for choice in reversed(session.choices)
        }
        self.skip = self._button("Skip", partial(session.answer, SKIP))
        self.undo = self._button("Undo", session.undo)
        self.row, self.status, self.error = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.progress = widgets.IntProgress(max=min(budget, len(session.answered) + session.rows_left()))
        # The buttons stand above the row, so they do not move under the pointer as rows change in height.
        bar = widgets.HBox([*self.buttons.values(), self.skip, self.undo], layout={"flex_flow": "row wrap"})
        columns = f"<summary>How columns are used</summary><pre>{_text(session.column_summary())}</pre>"
        super().__init__(
            [
                bar,
                self.error,
                self.row,
                self.progress,
                self.status,
                widgets.HTML(f"<details>{columns}</details>"),
            ]
        )
        self._refresh()

    def _button(self, text: str, action: Callable[[], None], style: str = "") -> widgets.Button:
        def clicked(_: Any) -> None:
            try:
                action()
                self.error.value = ""
            except Exception as error:  # Jupyter would hide it in the log console
                self.error.value = f'<b role="alert">{type(error).__name__}: {_text(error)}</b>'
            self._refresh()

        button = widgets.Button(
            description=text, button_style=style, layout={"width": "auto", "min_width": "80px"}
        )
        button.on_click(clicked)
        return button

    def _refresh(self) -> None:
        session = self.session
        self.row.value = row_html(session)
        for button in (*self.buttons.values(), self.skip):
            button.disabled = session.row is None
        self.undo.disabled = not session.answered
        self.progress.value = len(session.answered)
        self.status.value = status_html(session, self.progress.max)


def row_html(session: Labelling) -> str:
    if session.row is None:
        stopped = "Labelling has stopped; your answers are saved."
        return f"<b>{stopped if session.rows_left() else 'There is nothing left to label.'}</b>"
    cells = _row_cells(session)
    rows = "".join(
        f'<tr><th style="{_CELL}">{_text(name)}</th><td style="{_CELL}">{_text(value)}</td></tr>'
        for name, value in cells.iloc[:_MOST_COLUMNS].items()
    )
    more = f"and {len(cells) - _MOST_COLUMNS:,} more columns" if len(cells) > _MOST_COLUMNS else ""
    box = "line-height:1.4;max-height:24em;overflow:auto"
    return f'<div class="alauc-row" style="{box}"><table>{rows}</table>{more}</div>'


def _row_cells(session: Labelling) -> pd.Series:
    """The current row as typed, led by its place in the table."""
    sheet = session.sheet
    row = sheet.cells.iloc[[session.row]].drop(columns=sheet.label).astype(object).iloc[0]
    return pd.concat([pd.Series({sheet.cells.index.name or "row": row.name}), row.where(row.notna(), "")])


def status_html(session: Labelling, budget: int) -> str:
    counts = ", ".join(f"{count:,} {name}" for name, count in session.counts().items())
    last = f" Last answer: {next(reversed(session.answered.values())).label}." if session.answered else ""
    positive = f" The positive class is {session.classes[1]}." if len(session.classes) == 2 else ""
    lines = [
        f"{len(session.answered):,} of {budget:,} answers, kept in {session.path.name}.{last}",
        f"Labels in all: {counts}; {session.rows_left():,} rows left.{positive}",
    ]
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
            f"No AUC yet: it needs {LEAST_OF_A_CLASS} of each class in the random rows ({n_random} so far)."
        )
    return f'<p style="line-height:1.5">{"<br>".join(map(_text, lines))}</p>'


def _text(value: Any) -> str:
    # Jupyter typesets whatever stands between two dollar signs, unless an element comes between.
    return escape(str(value)).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
