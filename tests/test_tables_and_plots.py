from io import BytesIO

import pytest
from made_up_curves import made_up_curves

from alauc import DEFAULT_SAMPLER, PAPER_SAMPLERS
from alauc.experiment.summary import summarize
from alauc.learn.datasets import UCI
from alauc.present import plots, tables
from alauc.present.published import paper_summary
from alauc.present.style import styles

GAINS = {"estauc": 0.052, "random": 0.0, "ranc": -0.1, "rans": 0.01, r"$\mine$": 0.02}


@pytest.fixture(scope="module")
def summary():
    return summarize(made_up_curves(GAINS, UCI, noise=0))


def test_the_papers_value_stands_under_ours(summary):
    table = tables.area_table(summary, paper_summary(UCI))
    assert table.loc["Ionosphere", "RANC"].to_dict() == {"ours": "−2.00", "paper": "−17.34"}
    assert table.loc["Wins", "ESTAUC"].to_dict() == {"ours": "9", "paper": "4"}
    assert table.loc["Mean", r"$\mine$"].to_dict() == {"ours": "+0.40", "paper": ""}


def test_bounds_and_errata_are_marked(summary):
    ratios, ranks = (table(summary, paper_summary(UCI)) for table in (tables.ratio_table, tables.rank_table))
    assert ratios.loc["KR vs. KP", "RANC"].tolist() == [">35 (>1.03)", ">165 (>1.12)†"]
    assert ranks.loc["Mean", "RANS"].tolist() == ["3.0", "3.2–5.3†"]
    assert tables.data_table(["vote"]).loc["Vote"].tolist() == ["435", "435", "16", "16", "1.59", "1.59†"]


def test_tables_without_the_paper():
    curves = made_up_curves(GAINS)
    summary = summarize(curves.assign(error_rate=1 - curves["auc"]), "error_rate", higher_is_better=False)
    assert tables.ratio_table(summary).index.tolist() == ["a", "b", "Median", "Wins"]
    assert tables.ratio_table(summary).columns[-1] == "Target error rate"
    assert tables.area_table(summary, intervals=True).loc["a", "ESTAUC"].startswith("+1.04 [+1.0")
    assert tables.overall_table(summary).index[[0, -1]].tolist() == ["ESTAUC", "RANC"]


def test_a_sampler_keeps_its_style_and_shares_it_with_none():
    named = list(dict.fromkeys([*PAPER_SAMPLERS, DEFAULT_SAMPLER]))
    crowd = styles([*named, *(f"rival {i}" for i in range(20))])
    assert len({(style["color"], style["linestyle"]) for style in crowd.values()}) == len(crowd)
    assert all(crowd[name] == styles([name])[name] for name in named)


def test_curves_draw_each_samplers_mean_whatever_its_name():
    figure = plots.learning_curves(made_up_curves(GAINS, noise=0), relative_to="random")
    assert [ax.get_title() for ax in figure.axes] == ["a", "b"]
    assert [line.get_ydata()[-1] for line in figure.axes[0].lines] == pytest.approx(list(GAINS.values()))
    figure.savefig(BytesIO(), dpi=20)  # a name read as mathematics would fail here


def test_areas_are_drawn_best_on_top(summary):
    ax = plots.area_intervals(summary, paper_summary(UCI)).axes[0]
    assert [label.get_text() for label in ax.get_yticklabels()][::4] == [
        "ESTAUC",
        "RANC",
    ] and ax.yaxis_inverted()


def test_a_users_own_sampler_is_drawn_thick_and_can_have_the_only_band():
    curves = made_up_curves(GAINS)
    curves.attrs["own_samplers"] = [r"$\mine$"]
    ax = plots.learning_curves(curves, intervals=[r"$\mine$"]).axes[0]
    *others, own = (line.get_linewidth() for line in ax.lines)
    assert own > 2 * max(others) and len(ax.collections) == 1
    labels = plots.area_intervals(summarize(curves)).axes[0].get_yticklabels()
    assert [label.get_text() for label in labels if label.get_fontweight() == "bold"] == [r"$\mine$"]
