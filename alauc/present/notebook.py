"""What a notebook calls to show its results, alike in Jupyter, on GitHub and on the site."""

import os
import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Markdown, display
from matplotlib.figure import Figure

from alauc.learn.usps import FILE_NAME, LEAVE_OUT
from alauc.present.export import phone
from alauc.present.export.files import FIGURE_KINDS, TABLE_KINDS, figure_files, table_file
from alauc.present.export.tidy import as_csv
from alauc.present.markup import EXHIBIT, QUOTE, plain
from alauc.present.parameters import check_parameters
from alauc.present.tabulate import Formats, Table, as_html

__all__ = [
    "check_parameters",
    "plain",
    "provenance",
    "say",
    "show_figure",
    "show_table",
    "usable",
    "with_rows",
]


def say(markdown: str, name: str | None = None) -> None:
    """Prose with computed numbers in it, which the docs can quote by `name`.

    Pass any text of the user's through `plain` first.
    """
    display(Markdown(markdown), metadata={QUOTE: name} if name else None)


def show_table(
    frame: pd.DataFrame,
    name: str,
    caption: str,
    *,
    formats: Formats = None,
    bold: pd.DataFrame | None = None,
    markdown: Sequence[Any] = (),
    index: bool = True,
    data: pd.DataFrame | None = None,
) -> None:
    """Show a table, which the site also offers as `alauc.write_table` writes it.

    Cells are plain text, but for those in the `markdown` columns. Lines after a cell's first are set small.
    If `data` is given the CSV holds that as it is, which suits a user's own rows.
    """
    _check_exhibit(name, caption)
    table = Table(frame, formats, bold, markdown, index)
    downloads = {kind: table_file(table, kind, caption, name) for kind in TABLE_KINDS}
    if data is not None:
        downloads["csv"] = as_csv(data, index)
    _show_caption(caption)
    bundle = {"text/html": as_html(table), "text/plain": table.cells().to_string(index=index)}
    _show(bundle, downloads, kind="table", name=name, caption=caption)


def show_figure(figure: Figure, name: str, caption: str, alt: str) -> None:
    """Show and close a Matplotlib figure, which the site also offers as PNG, SVG and PDF."""
    _check_exhibit(name, caption)
    if not alt.strip():
        raise ValueError(f"Figure {name!r} needs alt text that says what it shows.")
    downloads = figure_files(figure, FIGURE_KINDS)
    phone.narrow(figure)
    downloads["phone.png"] = figure_files(figure, ["png"])["png"]
    plt.close(figure)
    bundle = {"image/png": b64encode(downloads.pop("png")).decode(), "text/plain": alt}
    _show(bundle, downloads, kind="figure", name=name, caption=caption, alt=alt)
    _show_caption(caption)


def usable(datasets: Iterable[str]) -> list[str]:
    """The data sets, less USPS if the page turned out to need its digits and they cannot be had.

    `alauc report` learns that from a first attempt, and then runs the page again with LEAVE_OUT set.
    """
    if os.environ.get(LEAVE_OUT) != "1":
        return list(datasets)
    return _without_usps(
        datasets,
        "> **USPS is left out of this page.** These settings need its digits, which are not shipped and "
        "which OpenML could not supply. To include it offline, set `ALAUC_DATA` to a folder that holds "
        f"`{FILE_NAME}`.",
    )


def with_rows(datasets: Iterable[str], usps_digits: bool) -> list[str]:
    """The data sets for work that needs their rows, and not only shipped curves."""
    if usps_digits:
        return list(datasets)
    return _without_usps(
        datasets,
        "*USPS is left out here, since this needs its digits and only its curves ship. The parameter "
        "`usps_digits` puts it in.*",
    )


def _without_usps(datasets: Iterable[str], note: str) -> list[str]:
    wanted = list(datasets)
    others = [name for name in wanted if name != "usps"]
    if others and others != wanted:
        say(note)
    return others or wanted


def provenance(*runs: pd.DataFrame) -> None:
    """State how many trials lie behind these results of `alauc.run`, and where they came from."""
    sizes = pd.concat([run.groupby("dataset", observed=True)[["fold", "repeat"]].nunique() for run in runs])
    origins = {
        "shipped": "loaded from the shipped results",
        "cached": "loaded from this machine's cache",
        "computed": "computed in this run",
    }
    counts = {origin: sum(run.attrs["trials"].get(origin, 0) for run in runs) for origin in origins}
    sources = ", ".join(
        f"{counts[origin]:,} {phrase}" for origin, phrase in origins.items() if counts[origin]
    )
    design = f"{_span(sizes['fold'], 'fold')} × {_span(sizes['repeat'], 'repeat')}"
    say(f"*{design} for each data set and sampler. Learning curves: {sources}.*")


def _span(counts: pd.Series, noun: str) -> str:
    low, high = counts.min(), counts.max()
    return f"{low if low == high else f'{low} to {high}'} {noun}{'s' * int(high > 1)}"


def _check_exhibit(name: str, caption: str) -> None:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError(f"The name {name!r} becomes a file name: use only letters, digits and hyphens.")
    if not caption.strip():
        raise ValueError(f"{name!r} needs a caption.")


def _show(bundle: dict[str, Any], downloads: dict[str, bytes], **exhibit: str) -> None:
    files = {suffix: b64encode(content).decode() for suffix, content in downloads.items()}
    metadata = {"image/png": {"alt": exhibit["alt"]}} if "alt" in exhibit else {}
    display({**bundle, EXHIBIT: {**exhibit, "downloads": files}}, raw=True, metadata=metadata)


def _show_caption(caption: str) -> None:
    display(Markdown(caption), metadata={"alauc_caption": True})  # the site sets it inside the <figure>
