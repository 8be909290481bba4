import argparse
from pathlib import Path

from alauc.store.shipped import results_folder
from alauc.upkeep.shipping import ship


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "log", type=Path, help="the file that ALAUC_REQUESTS named while the reports were built"
    )


def main(arguments: argparse.Namespace) -> None:
    entries = ship(arguments.log)["experiments"].values()
    size = sum((results_folder() / entry["file"]).stat().st_size for entry in entries)
    trials = sum(entry["trials"] for entry in entries)
    print(f"{trials:,} trials of {len(entries)} experiments, {size / 1e6:.1f} MB")
