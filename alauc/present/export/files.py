"""Writing a table or a figure to a file. The site's downloads are made here too."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from alauc.common.atomic import replacing
from alauc.present.export.latex import as_latex
from alauc.present.export.tidy import as_csv, tidy
from alauc.present.tabulate import Formats, Table

DPI = 150
TABLE_KINDS = ("csv", "tex")
# Without dates or random ids, the same figure gives the same bytes.
_METADATA: dict[str, Any] = {"png": {"Software": None}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
FIGURE_KINDS = tuple(_METADATA)


def write_table(
    frame: pd.DataFrame,
    path: str | Path,
    caption: str = "",
    *,
    formats: Formats = None,
    bold: pd.DataFrame | None = None,
    markdown: Sequence[Any] = (),
    index: bool = True,
) -> Path:
    """Write a table as CSV or LaTeX, as `path` ends in .csv or .tex.

    The CSV has a column for each number in a cell. The LaTeX looks like the page, and its label is
    `tab:` and the file's name. `formats` is a format string or function, or one a column; `bold` marks
    cells with True; the columns in `markdown` hold Markdown, as the caption does; `index` keeps row names.
    """
    table, path = Table(frame, formats, bold, markdown, index), Path(path)
    return _write(path, table_file(table, _kind(path, TABLE_KINDS), caption, path.stem))


def write_figure(figure: Figure, path: str | Path) -> Path:
    """Write a Matplotlib figure as PNG, SVG or PDF. A PDF embeds its fonts as TrueType, as journals ask."""
    kind = _kind(Path(path), FIGURE_KINDS)
    return _write(Path(path), figure_files(figure, [kind])[kind])


def table_file(table: Table, kind: str, caption: str, name: str) -> bytes:
    return as_csv(tidy(table), table.index) if kind == "csv" else as_latex(table, caption, name).encode()


@rc_context({"pdf.fonttype": 42, "svg.hashsalt": "alauc"})
def figure_files(figure: Figure, kinds: Iterable[str]) -> dict[str, bytes]:
    """The layout takes longer than drawing does, so it is found once for all the kinds."""
    engine, files = figure.get_layout_engine(), {}
    if engine:
        engine.execute(figure)
    box = figure.get_tightbbox().padded(0.05)
    figure.set_layout_engine(None)
    try:
        for kind in kinds:
            figure.savefig(file := BytesIO(), format=kind, dpi=DPI, bbox_inches=box, metadata=_METADATA[kind])
            files[kind] = file.getvalue()
    finally:
        figure.set_layout_engine(engine)
    return files


def _kind(path: Path, kinds: Sequence[str]) -> str:
    if (kind := path.suffix[1:].lower()) not in kinds:
        raise ValueError(f"The name of {path} must end in {' or '.join(f'.{kind}' for kind in kinds)}.")
    return kind


def _write(path: Path, content: bytes) -> Path:
    with replacing(path) as file:
        file.write(content)
    return path
