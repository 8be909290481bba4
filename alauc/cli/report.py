"""`alauc report`: run notebooks and publish them as HTML."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from joblib import cpu_count

from alauc.common.checks import check_count
from alauc.site.catalog import bundled_notebooks, plan


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "notebooks",
        nargs="*",
        metavar="NOTEBOOK",
        help=f"any of {', '.join(bundled_notebooks())}, or your own .py or .ipynb file (default: all)",
    )
    parser.add_argument(
        "-p",
        "--parameter",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter in each notebook that has it; give a list as vote,colic",
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("reports"),
        metavar="DIR",
        help="the site's folder (default: reports)",
    )
    parser.add_argument(
        "-j",
        "--jobs",
        type=int,
        default=min(cpu_count(), 4),
        help="notebooks to run at a time (default: %(default)s); 1 also shows their progress bars",
    )
    parser.add_argument("--tiny", action="store_true", help="run at the tests' size, to try things out")
    parser.add_argument("--figures", type=Path, metavar="DIR", help="also copy each figure's PNG here")
    parser.add_argument(
        "--update-notebooks",
        action="store_true",
        help="save the outputs as an .ipynb beside each .py file, and refresh what the docs quote of them",
    )


def main(arguments: Namespace) -> None:
    check_count("--jobs", arguments.jobs, least=1)
    if arguments.update_notebooks and (arguments.parameter or arguments.tiny):
        raise ValueError("--update-notebooks stores the default run, so it goes with neither -p nor --tiny.")
    parameters = {name: None if value == "None" else value for name, value in arguments.parameter}
    pages = plan(arguments.notebooks, parameters, arguments.tiny)

    from alauc.site.quotes import update_quotes  # a typo need not wait for these imports
    from alauc.site.report import build, write_figures, write_pair

    executed, failures = build(pages, arguments.out, arguments.jobs)
    if arguments.figures:
        write_figures(executed, arguments.figures)
    if arguments.update_notebooks:
        for page in pages:
            if page.name in executed and not page.is_variant:
                write_pair(page, executed[page.name])
    if failures:
        raise ValueError("\n".join(failures))
    if arguments.update_notebooks:
        for folder in {page.source.parent for page in pages}:
            update_quotes(folder)
    print(arguments.out / "index.html")
