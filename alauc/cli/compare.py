"""`alauc compare`: what alauc gains over the usual pipelines on a labelled pilot file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from alauc.cli.table_options import add_table_arguments, reading_options
from alauc.labelling.compare import compare
from alauc.labelling.suggest import describe_columns
from alauc.learn.learners import named_learner
from alauc.site.report import publish

_SETTINGS = ("samplers", "folds", "repeats", "n_initial", "n_queries", "batch_size", "seed", "n_jobs")


def add_arguments(parser: ArgumentParser) -> None:
    add_table_arguments(parser)
    parser.add_argument(
        "-o", "--out", type=Path, default=Path("comparison"), metavar="DIR", help="default: %(default)s"
    )
    parser.add_argument(
        "--samplers",
        nargs="+",
        metavar="NAME",
        help="names or module:function. Default: steer; and the paper's, unless on gp",
    )
    parser.add_argument(
        "--batch-size", type=int, default=20, metavar="N", help="rows a round (default: %(default)s)"
    )
    parser.add_argument(
        "--jobs", dest="n_jobs", type=int, default=-1, metavar="N", help="default: every core"
    )
    group = parser.add_argument_group("the protocol (adapts to the file unless given)")
    for name in ("--folds", "--repeats", "--n-initial", "--n-queries"):
        group.add_argument(name, type=int, metavar="N")


def main(arguments: Namespace) -> None:
    options = {name: getattr(arguments, name) for name in _SETTINGS} | reading_options(arguments)
    comparison = compare(arguments.file, arguments.label, learner=named_learner(arguments.learner), **options)
    print(
        *comparison.notes, *describe_columns(comparison.columns), "", comparison.answer, sep="\n", flush=True
    )
    # The notebook finds these trials in the cache.
    options |= {"file": arguments.file, "label": arguments.label, "learner": arguments.learner}
    page = publish(
        "compare", {name: value for name, value in options.items() if value not in (None, {})}, arguments.out
    )
    print(f"\nCurves and tables: {page}")
