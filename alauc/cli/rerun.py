import argparse
from pathlib import Path

from alauc.common.checks import check_count
from alauc.studies import reruns


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seeds", type=int, default=reruns.SEEDS, help="how many in all (default %(default)s)"
    )
    parser.add_argument("--out", type=Path, help="the file to add to (default: the shipped one)")
    parser.add_argument("--jobs", type=int, default=-1, help="worker processes (default: one a core)")


def main(arguments: argparse.Namespace) -> None:
    check_count("--seeds", arguments.seeds, 1)
    path = arguments.out or reruns.shipped_file()
    for seed in reruns.extend(path, arguments.seeds, n_jobs=arguments.jobs):
        print(f"Added seed {seed}.", flush=True)
    print(f"Seeds in {path}: {len(reruns.read(path))}.")
