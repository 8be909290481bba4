"""The arguments that say how to read a user's file."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import Any

from alauc.files.formats import READABLE
from alauc.files.kinds import KINDS
from alauc.labelling.sheet import reading_in
from alauc.learn.learners import LEARNERS


def add_table_arguments(parser: ArgumentParser, flag: str | None = None) -> None:
    """The file is the first argument, or else follows `flag`."""
    if flag:
        parser.add_argument(flag, dest="file", required=True, metavar="TABLE", help="the labelled table")
    else:
        parser.add_argument("file", metavar="FILE", help=f"{READABLE}; it is only read")
    parser.add_argument("--label", required=True, metavar="COLUMN", help="the column that holds the labels")
    parser.add_argument(
        "--learner",
        default="gp",
        choices=LEARNERS,
        help="default: %(default)s. For logistic, forest and boosting, steer picks the rows that gp would",
    )
    parser.add_argument("--seed", type=int, default=0)
    group = parser.add_argument_group("reading the file (worked out unless given)")
    group.add_argument("--positive", metavar="CLASS", help="the class to rank first, against all others")
    group.add_argument("--classes", nargs="+", metavar="CLASS", help="every class; other labels are refused")
    group.add_argument("--id", metavar="COLUMN", help="the column that identifies a row")
    group.add_argument(
        "--kind",
        action="append",
        default=[],
        metavar="COLUMN=KIND",
        help=f"use a column as {', '.join(KINDS)}",
    )
    group.add_argument(
        "--ignore", action="extend", nargs="+", default=[], metavar="COLUMN", help="do not learn from these"
    )
    group.add_argument("--sheet", help="the sheet of a workbook")
    group.add_argument("--encoding", metavar="NAME", help="of a text file, such as windows-1251 or gbk")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, . or ,")
    group.add_argument(
        "--day-first", action=BooleanOptionalAction, help="how to read dates such as 01/02/2024"
    )


def add_answer_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--labels",
        type=Path,
        action="extend",
        nargs="+",
        default=[],
        metavar="FILE",
        help="other filled-in batches",
    )
    parser.add_argument(
        "--answers", type=Path, metavar="CSV", help="where answers are kept (default: beside the table)"
    )
    parser.add_argument("--add-label", action="store_true", help="the table has no label column yet")


def reading_options(arguments: Namespace) -> dict[str, Any]:
    """Keyword arguments for `Reading`."""
    kinds = dict.fromkeys(arguments.ignore, "ignore")
    for setting in arguments.kind:
        column, equals, kind = setting.rpartition("=")
        if not equals:
            raise ValueError(f"Write --kind as COLUMN=KIND, such as zip=category, not {setting!r}.")
        kinds[column] = kind
    classes = arguments.classes
    if classes and len(classes) == 1:
        classes = classes[0].split(",")
    return reading_in(vars(arguments)) | {"kinds": kinds, "classes": classes}
