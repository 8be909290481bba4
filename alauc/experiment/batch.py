"""The batch form of any sampler."""

from dataclasses import replace

from alauc_core import Sampler, State


def pick_batch(sampler: Sampler, state: State, n: int) -> list[int]:
    """Up to n rows of the pool, best first. Leaves the state's model as it was."""
    picks = [sampler(state)]
    while len(picks) < min(n, len(state.pool)):
        rest = state.pool[[row not in picks for row in state.pool]]
        picks.append(sampler(replace(state, pool=rest, pending=tuple(picks))))
    return picks
