"""`alauc suggest`: the rows of a file to label next."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from alauc.cli.table_options import add_answer_arguments, add_table_arguments, reading_options
from alauc.common.checks import check_count
from alauc.labelling.rounds import play_round
from alauc.labelling.sheet import Reading, Sheet
from alauc.learn.learners import named_learner
from alauc.samplers.names import DEFAULT_SAMPLER, SAMPLERS, resolve


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Fill in the batch's label column and run the same command again for the next batch."
    add_table_arguments(parser)
    parser.add_argument("-n", type=int, default=20, help="rows in the batch (default: %(default)s)")
    parser.add_argument(
        "-o",
        "--out",
        type=Path,
        default=Path("next.csv"),
        help="the batch: .csv, .tsv, .xlsx or .parquet (default: next.csv)",
    )
    parser.add_argument(
        "--ranked", type=Path, metavar="FILE", help="also write every row, ranked by the model"
    )
    add_answer_arguments(parser)
    parser.add_argument(
        "--sampler",
        default=DEFAULT_SAMPLER,
        help=f"{', '.join(SAMPLERS)}, or module:function (default: %(default)s)",
    )


def main(arguments: Namespace) -> None:
    resolve(arguments.sampler)
    check_count("-n", arguments.n, 1)
    reading = Reading(**reading_options(arguments))
    sheet = Sheet(arguments.file, arguments.label, reading, progress=True)
    learner = named_learner(arguments.learner)
    table, news = play_round(
        sheet,
        arguments.out,
        arguments.ranked,
        arguments.n,
        arguments.sampler,
        learner,
        arguments.seed,
        arguments.labels,
        arguments.answers,
    )
    print(table.attrs["summary"], *news, sep="\n")
