"""`alauc score`: apply the model of a labelled table to another file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from alauc.cli.table_options import add_answer_arguments, add_table_arguments, reading_options
from alauc.files.formats import READABLE
from alauc.labelling.rounds import write_scores
from alauc.labelling.sheet import Reading, Sheet
from alauc.learn.learners import named_learner


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("new", type=Path, metavar="NEW", help=f"the rows to score: {READABLE}")
    add_table_arguments(parser, "--from")
    parser.add_argument(
        "-o",
        "--out",
        type=Path,
        default=Path("scored.csv"),
        help="NEW with its scores: .csv, .tsv, .xlsx or .parquet (default: scored.csv)",
    )
    add_answer_arguments(parser)
    parser.add_argument("--new-sheet", metavar="SHEET", help="the sheet of NEW, if it is a workbook")


def main(arguments: Namespace) -> None:
    sheet = Sheet(arguments.file, arguments.label, Reading(**reading_options(arguments)), progress=True)
    news = write_scores(
        sheet,
        arguments.new,
        arguments.out,
        named_learner(arguments.learner),
        arguments.seed,
        arguments.labels,
        arguments.answers,
        arguments.new_sheet,
    )
    print(*news, sep="\n")
