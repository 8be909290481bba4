import argparse

from alauc.upkeep.verify import certify, verify


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--all", action="store_true", help="a trial of every experiment, not of each sampler and set"
    )
    parser.add_argument(
        "--picks", type=int, default=30, help="queries of each trial to choose again (default 30)"
    )
    parser.add_argument("--seed", type=int, default=0, help="another seed samples other trials")
    parser.add_argument(
        "--certify",
        action="store_true",
        help="after a refactor: replay a trial of every experiment, and record the new code if all agree",
    )


def main(arguments: argparse.Namespace) -> int:
    replays = (
        certify(arguments.seed)
        if arguments.certify
        else verify(arguments.all, arguments.picks, arguments.seed)
    )
    failed = [replay for replay in replays if replay.problem]
    for replay in failed:
        print(f"FAILED {replay.file}: {replay.problem}")
    agreed = [replay for replay in replays if replay.picks]
    print(
        f"{len(agreed)} trials agree ({sum(r.picks for r in agreed):,} picks, "
        f"{sum(r.near_ties for r in agreed)} of them near-ties); {len(failed)} do not."
    )
    if skipped := len(replays) - len(agreed) - len(failed):
        print(f"{skipped} were skipped, as they need an optional library.")
    stale = sum(replay.stale for replay in replays)
    if arguments.certify:
        print("Nothing was certified." if failed else "The manifest now records this code.")
    elif stale:
        print(
            f"The code behind {stale} of them has changed, so alauc.run computes them afresh. "
            "If that was a pure refactor, run `alauc verify --certify`."
        )
    return int(bool(failed or (stale and not arguments.certify)))
