"""Measure alauc, keep the figures in results.json, and write them into the docs. Needs Linux.

    python benchmarks/measure.py              the rows that have no figure yet, so a stopped run resumes
    python benchmarks/measure.py ROW...       these rows afresh; a pattern such as "suggest-*" or "*" will do

A table in the docs stands between `<!-- measured NAME -->` and `<!-- end measured -->`.
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterable
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from timed_jobs import (
    CLICKS,
    FEATURES,
    HARD,
    JOBS,
    ORDINARY,
    PILOTS,
    SITES,
    SIZES,
    Shape,
    build_site,
    measure,
)

from alauc.common.atomic import replacing

FORMAT = 1
RESULTS = Path(__file__).with_name("results.json")
DOCS = [Path(__file__).parents[1] / "docs" / name for name in ("performance.md", "model.md")]
BLOCK = re.compile(r"(<!-- measured (\w+) -->\n).*?(<!-- end measured -->)", re.DOTALL)
Rows = dict[str, dict[str, Any]]

LIMITS = {
    "limit-pool": "Unlabelled rows",
    "limit-labels-curved": "Labels, where columns bend and interact",
    "limit-labels-weak": "Labels, where 60 columns each say little",
}
# These run in studies.py's own process, so that their memory is not counted as a later job's.
STUDIES = [*LIMITS, "model", "look-ahead"]
EVERY_ROW = [*JOBS, *STUDIES, *SITES]


def stored() -> Rows:
    found = json.loads(RESULTS.read_text()) if RESULTS.exists() else {"format": FORMAT, "rows": {}}
    if found["format"] != FORMAT:
        raise SystemExit(f"{RESULTS} has format {found['format']}, and this script reads format {FORMAT}.")
    return found["rows"]


def measured(names: list[str], tables: Path) -> Iterable[tuple[str, dict[str, Any]]]:
    """Each timed row also gets the mean of the ordinary runs just before and after it."""
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or ["unknown"]
    machine, ordinary = (
        {"machine": f"{len(processor)} cores of {processor[0]}"},
        partial(measure, ORDINARY, tables),
    )
    before = None
    for name in names:
        if name in STUDIES:
            said = subprocess.check_output([sys.executable, Path(__file__).with_name("studies.py"), name])
            yield name, json.loads(said)
            continue
        if name in SITES:
            yield name, _rounded(build_site(name)) | machine
            continue
        before = before or ordinary()
        row, after = measure(JOBS[name], tables), ordinary()
        row["ordinary"] = row["seconds"] if name == "ordinary" else (before["seconds"] + after["seconds"]) / 2
        yield name, _rounded(row) | machine
        before = after


def refreshed(text: str, rows: Rows) -> str:
    return BLOCK.sub(lambda block: f"{block[1]}{TABLES[block[2]](rows)}\n{block[3]}", text)


def machines(rows: Rows) -> str:
    return f"Measured on {' and '.join(sorted({r['machine'] for r in rows.values() if 'machine' in r}))}."


def hard_jobs(rows: Rows) -> str:
    lines = [
        [job.title, *_sizes(job.shape), f"{row['seconds']:.1f}", _ratio(row), f"{row['gigabytes']:.1f}"]
        for name, job in HARD.items()
        if (row := rows.get(name))
    ]
    return _table(["Job", "Rows × columns", "Labels", "Seconds", "× ordinary", "Peak GB"], lines)


def doors(rows: Rows) -> str:
    lines = [
        [title, *(f"{row['seconds']:.1f}" for row in both), f"{both[-1]['gigabytes']:.1f}"]
        for name, (title, _) in FEATURES.items()
        if all(both := [rows.get(f"{name}-{size}") for size in SIZES])
    ]
    small, large, small_pilot, large_pilot = (_sizes(s)[0] for s in (*SIZES.values(), *PILOTS.values()))
    return _table(["Way in", "Seconds, small", "Seconds, large", "Peak GB, large"], lines) + (
        f"\n\nThe small table is {small} and the large one {large}, with {SIZES['small'].labels} labels. "
        "They mix numbers, categories,\ndates, amounts and text. "
        f"`compare` gets fully labelled tables of {small_pilot} and {large_pilot}."
    )


def clicks(rows: Rows) -> str:
    lines = [
        [job.title, *_sizes(job.shape), f"{row['clicks']:.0f}"]
        + [f"{1000 * row[figure]:,.0f}" for figure in ("seconds", "most", "slowest")]
        for name, job in CLICKS.items()
        if (row := rows.get(name))
    ]
    heads = [
        "Table",
        "Rows × columns",
        "Labels at first",
        "Clicks",
        "Median, ms",
        "95% within, ms",
        "Slowest, ms",
    ]
    return _table(heads, lines)


def limits(rows: Rows) -> str:
    lines = []
    for name, title in LIMITS.items():
        if row := rows.get(name):
            sample, every, runs = np.mean(row["sample"]), np.mean(row["all"]), len(row["all"])
            cost = f"{round(every, 4) - round(sample, 4):+.4f}"
            if runs > 1:
                cost += f" ± {2 * np.subtract(row['all'], row['sample']).std(ddof=1) / runs**0.5:.4f}"
            lines.append([title, f"{row['limit']:,}", str(runs), f"{sample:.4f}", f"{every:.4f}", cost])
    return _table(["Limit on", "Limit", "Runs", "AUC with the limit", "AUC without", "Cost"], lines)


def model(rows: Rows) -> str:
    if not (row := rows.get("model")):
        return "Not yet measured."
    tables, figures = row["tables"], list(next(iter(row["tables"].values())))
    means = {figure: np.mean([own[figure] for own in tables.values()]) for figure in figures}
    lines = [
        [name, *(f"{own[f]:.3f}" for f in figures)] for name, own in (tables | {"**Mean**": means}).items()
    ]
    design = f"Each line is the mean of {row['runs']} runs, at {row['labels']} labels."
    return f"{_table(['Table', *map(str.capitalize, figures)], lines)}\n\n{design}"


def look_ahead(rows: Rows) -> str:
    lines = [
        [learner, name, f"{refit:.3g}", f"{ours:.3g}", f"{refit / ours:.0f}×"]
        for learner, times in rows.get("look-ahead", {}).items()
        for name, (refit, ours) in times.items()
    ]
    return _table(["Learner", "Data", "Refitting, ms", "alauc, ms", "Speed-up"], lines)


def site(rows: Rows) -> str:
    jobs = {
        "report": ["Every page, from the shipped results", "`make reports`"],
        "paper": ["The paper's experiments, from nothing", '`make reproduce ARGS="uci gaussian"`'],
    }
    lines = [[*job, f"{rows[name]['elapsed'] / 60:.1f}"] for name, job in jobs.items() if name in rows]
    return _table(["Job", "Command", "Minutes of waiting"], lines)


TABLES = {
    table.__name__: table for table in (machines, hard_jobs, doors, clicks, limits, model, look_ahead, site)
}


def _table(heads: list[str], lines: list[list[str]]) -> str:
    head, *body = (f"| {' | '.join(cells)} |" for cells in [heads, *lines])
    return "\n".join([head, "|---" * len(heads) + "|", *body])


def _sizes(shape: Shape) -> tuple[str, str]:
    return f"{shape.rows:,} × {shape.columns:,}", f"{shape.labels:,}"


def _ratio(row: dict[str, Any]) -> str:
    return f"{row['seconds'] / row['ordinary']:.1f} (÷ {row['ordinary']:.2f} s)"


def _rounded(row: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 4) for name, value in row.items()}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(EVERY_ROW))
    patterns, rows = parser.parse_args().rows, stored()
    for pattern in patterns:
        if not any(fnmatch(name, pattern) for name in EVERY_ROW):
            parser.error(f"No row is called {pattern!r}. --help lists them.")
    names = [n for n in EVERY_ROW if any(fnmatch(n, p) for p in patterns) or not (patterns or n in rows)]
    with TemporaryDirectory() as tables:
        for name, row in measured(names, Path(tables)):
            print(name, row, flush=True)
            save(stored() | {name: row})
    save(stored())


def save(rows: Rows) -> None:
    with replacing(RESULTS) as file:
        kept = {name: rows[name] for name in EVERY_ROW if name in rows}
        file.write(json.dumps({"format": FORMAT, "rows": kept}, indent=1).encode() + b"\n")
    for doc in DOCS:
        doc.write_text(refreshed(doc.read_text(encoding="utf-8"), kept), encoding="utf-8")


if __name__ == "__main__":
    main()
