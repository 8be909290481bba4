import subprocess
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from download_checks import csv_faults, latex_faults
from made_up_curves import made_up_curves
from matplotlib.image import imread
from programs import program

import alauc
from alauc.experiment.summary import Interval, summarize
from alauc.learn.datasets import UCI
from alauc.present import plots, tables
from alauc.present.export import phone
from alauc.present.export.files import DPI, figure_files
from alauc.present.published import paper_summary

GAINS = dict.fromkeys(alauc.PAPER_SAMPLERS, 0.01) | {"random": 0, "ranc": -0.1, "my_50%": 0.052}


@pytest.fixture(scope="module")
def summary():
    return summarize(made_up_curves(GAINS, UCI, noise=0))


def as_read(frame, tmp_path, **options):
    return pd.read_csv(alauc.write_table(frame, tmp_path / "t.csv", **options), index_col=0)


def test_ours_and_the_papers_are_numbers_in_columns_of_their_own(summary, tmp_path):
    paper = paper_summary(UCI)
    areas = as_read(tables.area_table(summary, paper), tmp_path)
    assert areas.loc["Ionosphere", ["RANC", "RANC (paper)"]].tolist() == [-2.0, -17.34]
    assert areas["RANC"].iloc[:9].mean() == areas.loc["Mean", "RANC"]
    ranks = as_read(tables.rank_table(summary, paper), tmp_path)
    assert ranks.loc["Mean", ["RANS (paper) from", "RANS (paper) to"]].tolist() == [3.2, 5.3]
    assert ranks.loc["Vote", ["RANC from", "RANC to"]].tolist() == [9, 9]
    ratios = as_read(tables.ratio_table(summary, paper), tmp_path).filter(like="RANC (paper)")
    assert ratios.loc["KR vs. KP"].tolist() == [165, 1.12, 1]
    assert ratios.loc["Median"].isna().tolist() == [True, False, False]


def test_each_end_of_an_interval_has_a_column(tmp_path):
    cells = ["−0.14 [−0.24, +0.52]", "43%\n[27%, ∞]", "1,200", Interval(1 / 3, 0, 1), "never", None]
    table = as_read(pd.DataFrame({"x": cells}), tmp_path)
    assert table["x"].tolist()[:4] == pytest.approx([-0.14, 0.43, 1200, 1 / 3])
    assert table[["x low", "x high"]].to_numpy()[:2].tolist() == [[-0.24, 0.52], [0.27, np.inf]]
    assert table["x note"].dropna().to_dict() == {4: "never"}


def test_text_stays_text_and_inert(tmp_path):
    frame = pd.DataFrame({"@id": ["=1+1", "007", "+cmd"], "5% & up": [-1.5, None, 2], "a": "[b](c.ipynb)"})
    options = {"index": False, "markdown": ["a"], "formats": "{:.1f}", "bold": frame.eq(2)}
    lines = alauc.write_table(frame, tmp_path / "t.csv", **options).read_text("utf-8-sig").splitlines()
    assert lines == ["'@id,5% & up,a", "'=1+1,-1.5,b", "007,,b", "'+cmd,2.0,b"]
    latex = alauc.write_table(frame, tmp_path / "t.tex", "**γ** < $x_1$", **options).read_text("utf-8")
    assert r"\caption{$\gamma$ $<$ $x_1$}" in latex and r"5\% \& up" in latex and r"\boldmath 2.0" in latex


def test_latex_fits_the_page_and_a_rows_name_stands_beside_our_value(summary, tmp_path):
    layouts = [tables.area_table, tables.rank_table, tables.ratio_table]
    frames = [layout(summary, paper_summary(UCI)) for layout in layouts]
    frames += [pd.DataFrame({"a": ["long words " * 30] * 2, "b": ["*", "[1]"]}, ["[x]", "*y_"])]
    files = [
        alauc.write_table(frame, tmp_path / f"t{i}.tex", "**Table 4. Areas.** More.")
        for i, frame in enumerate(frames)
    ]
    assert latex_faults(files, tmp_path) == []
    command = [program("pdftotext"), "-layout", "all.pdf", "-"]
    lines = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8").stdout.splitlines()
    assert lines[0].strip() == "Table 1: Areas. More."
    ours = next(i for i, line in enumerate(lines) if "Ionosphere" in line)
    assert "2.00" in lines[ours] and "17.34" in lines[ours + 1] and "paper" in lines[ours + 1]


def test_the_download_checks_notice_faults(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n−3.92,1.1\n", "utf-8")
    page = BeautifulSoup('<tbody><tr><td class="number">−3.92</td><td class="number">1.2', "html.parser")
    assert len(csv_faults(page, tmp_path / "t.csv")) == 3
    (tmp_path / "t.tex").write_text(r"\mbox{%s}\label{a}\label{a}\nothing" % ("wide " * 50), "utf-8")
    found = "\n".join(latex_faults([tmp_path / "t.tex"], tmp_path))
    assert "Overfull" in found and "multiply defined" in found and "Undefined control" in found


def test_a_pdf_embeds_truetype_fonts(summary, tmp_path):
    pdf = alauc.write_figure(plots.area_intervals(summary), tmp_path / "new" / "f.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_an_unknown_kind_of_file_is_refused(summary, tmp_path):
    with pytest.raises(ValueError, match=r"must end in \.csv or \.tex"):
        alauc.write_table(tables.area_table(summary), tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())


def test_on_a_phone_panels_stack_and_nothing_sticks_out():
    figure = plots.learning_curves(made_up_curves({"a rather long name " * 3: 0.01, "random": 0}, "abc"))
    figure_files(figure, ["png"])
    phone.narrow(figure)
    assert imread(BytesIO(figure_files(figure, ["png"])["png"])).shape[1] <= 1.05 * phone.WIDTH * DPI
    assert len({round(ax.get_position().y0, 3) for ax in figure.axes}) == len(figure.axes) > 2
