"""Tables and figures for the notebooks on a user's own data."""

from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from alauc.experiment.summary import Interval
from alauc.files.features import OURS
from alauc.labelling.adviser import PROBABILITY, SCORE
from alauc.labelling.compare import Comparison
from alauc.labelling.keys import ROW_KEY
from alauc.labelling.session import WINDOW, Session
from alauc.present import plots, style, tables
from alauc.present.notebook import show_table
from alauc_core import auc

_MOST_SHOWN, _MOST_ACROSS = 40, 9  # columns
_LONGEST = 80  # characters of a cell


def show_rows(rows: pd.DataFrame, name: str, caption: str) -> None:
    """Rows from `suggest` or `rank`: our columns, then the first few of the user's. The CSV has all."""
    theirs = [column for column in rows if not str(column).startswith(OURS)]
    ours = {column: str(column).removeprefix(OURS).capitalize() for column in rows if column not in theirs}
    ours.pop(ROW_KEY, None)
    shown = rows[[*ours, *theirs[:_MOST_ACROSS]]].astype(object)
    for column in (SCORE, PROBABILITY):
        shown[column] = rows[column].map("{:.2f}".format, na_action="ignore")
    if len(theirs) > _MOST_ACROSS:
        caption += f" {_MOST_ACROSS} of its {len(theirs):,} columns are shown."
    shown = shown.where(shown.notna(), "").astype(str).rename(columns=ours)
    if (shown.map(len) > _LONGEST).any(axis=None):
        shown = shown.map(lambda text: text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…")
        caption += " Long cells are shortened; the CSV has them whole."
    shown = shown.map(lambda text: " ".join(text.split()))
    show_table(shown, name, caption, index=False, data=rows)


def show_columns(columns: Any) -> None:
    columns = pd.DataFrame(columns)
    caption = "How each column was used. The `kinds` parameter overrides it."
    if len(columns) > _MOST_SHOWN:
        caption += f" The first {_MOST_SHOWN} of {len(columns):,} are shown; the CSV has all."
    show_table(
        columns.head(_MOST_SHOWN).rename(columns=str.capitalize),
        "columns",
        caption,
        index=False,
        data=columns,
    )


def sampler_table(result: Comparison) -> pd.DataFrame:
    rows = result.summary.by_dataset.droplevel("dataset").sort_values("area", ascending=False)
    gains = rows[["area", "area_low", "area_high"]].to_numpy() / result.plan.n_queries
    columns = {
        "Name": rows.index,
        "Mean AUC above Random": [_signed(Interval(*gain)) for gain in gains],
        f"Labels to reach AUC {rows['target'].iloc[0]:.3f}": [
            f"{'>' * row.censored}{row.labels:.0f}" for row in rows.itertuples()
        ],
        "Final AUC": rows["final"].map("{:.3f}".format).tolist(),
    }
    return pd.DataFrame(columns, pd.Index(map(style.sampler_title, rows.index), name="Sampler"))


def usual_table(result: Comparison) -> pd.DataFrame:
    last = result.usual[result.usual["n_labeled"] == result.usual["n_labeled"].max()]
    final = last.groupby("sampler")["auc"].mean()
    columns = {
        "alauc's lead in mean AUC": [_signed(lead) for lead in result.leads.values()],
        "The pipeline's final AUC": [f"{final[name]:.3f}" for name in result.leads],
    }
    return pd.DataFrame(columns, pd.Index(map(str.capitalize, result.leads), name="Pipeline"))


def _signed(lead: Interval) -> str:
    return tables.with_interval(lead, lambda x: tables.signed(x, 3))


@rc_context(style.RC)
def usual_figure(result: Comparison) -> Figure:
    """On the repeats that every pipeline ran."""
    figure, (axes,) = plots.panels(1, 1, 3.2)
    ours = result.curves[result.curves["sampler"] == result.judged].assign(
        sampler=f"alauc with {result.judged}"
    )
    both = pd.concat([ours[ours["n_labeled"].isin(result.usual["n_labeled"])], result.usual])
    for (name, own), marker in zip(
        both[both["repeat"] == 0].groupby("sampler", sort=False), "osD^", strict=True
    ):
        axes.plot(own.groupby("n_labeled")["auc"].mean(), marker=marker, label=name)
    axes.set(xlabel="Labels", ylabel="AUC")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def rehearse(session: Session, truth: pd.Series, test: pd.DataFrame, n_answers: int) -> pd.DataFrame:
    """Answer from known two-class labels. Returns the signals after each answer, and the AUC on `test`."""
    adviser, label = session.adviser, session.sheet.label
    Z, y = adviser.encoder.transform(test.drop(columns=label)), (test[label] == session.classes[1]).to_numpy()
    history: list[tuple[Any, ...]] = []
    while session.row is not None and len(history) < n_answers:
        session.answer(truth.iloc[session.row])
        true_auc = None if adviser.state is None else auc(adviser.scores(Z), y)
        forecast = session.forecast()
        history.append((session.movement(), true_auc, *(forecast.auc if forecast else [None] * 3)))
    columns = ["movement", "true_auc", "auc", "low", "high"]
    return pd.DataFrame(history, range(1, len(history) + 1), columns, dtype=float)


@rc_context(style.RC)
def stopping_figure(history: pd.DataFrame) -> Figure:
    figure, (left, right) = plots.panels(2, 2, 3.2)
    left.plot(history["movement"], color="C0")
    left.set(title=f"Pairs reordered by the last {WINDOW} labels", xlabel="Answers", ylim=(0, None))
    left.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    right.fill_between(history.index, history["low"], history["high"], color="C0", alpha=0.15, linewidth=0)
    right.plot(history["auc"], color="C0", label="Expected, with a 90% interval")
    right.plot(history["true_auc"], color="black", linestyle="--", label="Separate test rows")
    right.set(title="AUC", xlabel="Answers")
    figure.legend(loc="outside lower center", ncols=2)
    return figure
