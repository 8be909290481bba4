import argparse

from alauc.upkeep.verify import certify, outcome, passed, verify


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
    for replay in replays:
        if replay.problem:
            print(f"FAILED {replay.file}: {replay.problem}")
    print(outcome(replays))
    stale = 0 if arguments.certify else sum(replay.stale for replay in replays)
    if arguments.certify:
        print("The manifest now records this code." if passed(replays) else "Nothing was certified.")
    elif stale:
        print(
            f"The code behind {stale} of them has changed, so alauc.run computes them afresh. "
            "If that was a pure refactor, run `alauc verify --certify`."
        )
    return 0 if passed(replays) and not stale else 1
