"""The `alauc` command."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper

COMMANDS = {
    "report": "run notebooks and publish them as HTML",
    "notebook": "copy a notebook into this folder, for papermill or Jupyter",
    "verify": "replay a sample of the shipped trials",
    "ship": "for maintainers: replace the shipped trials (see `make results`)",
    "rerun": "repeat the paper's main experiment under more seeds",
    "suggest": "choose which rows of a file to label next",
    "score": "apply the model of a labelled table to another file",
    "compare": "measure what alauc gains over the usual pipelines on a labelled pilot file",
}


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, TextIOWrapper):  # redirected on Windows, it takes only a code page's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    argv = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="alauc", description="Active learning to maximize AUC.")
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if argv[:1] == [name]:  # importing the other commands would slow every start
            command = import_module(f"alauc.cli.{name}")
            command.add_arguments(subparser)
    arguments = parser.parse_args(argv)
    try:
        return int(command.main(arguments) or 0)
    except (ValueError, OSError) as error:
        print(f"alauc {arguments.command}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"alauc {arguments.command}: interrupted", file=sys.stderr)
        return 130
