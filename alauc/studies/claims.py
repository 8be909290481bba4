"""What a claim is, and the one standard that judges it. The paper's claims are in notebooks/verdicts.py."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import jupytext
import numpy as np

from alauc.common.bundled import bundled
from alauc.experiment.summary import Interval
from alauc.present.tables import signed

HOLDS, FAILS, OPEN = "Holds", "Does not hold", "Cannot tell"


class Check(NamedTuple):
    """That a quantity lies above a bar, or below it. `form` writes both."""

    quantity: Interval
    bar: float = 0.0
    above: bool = True
    form: Callable[[float], str] = signed
    or_equal: bool = False

    @property
    def verdict(self) -> str:
        worst, best = self._room(self.quantity.low), self._room(self.quantity.high)
        worst, best = (worst, best) if self.above else (best, worst)
        return HOLDS if worst > 0 else FAILS if best < 0 else OPEN

    @property
    def strength(self) -> float:
        """How far the quantity is on the claimed side, in widths of its interval."""
        width = np.nan_to_num(self.quantity.high - self.quantity.low)
        return float(self._room(self.quantity.value) / max(width, 1e-9))

    def _room(self, value: float) -> float:
        return (value - self.bar if self.above else self.bar - value) + 1e-9 * self.or_equal


Checks = Mapping[str, Check]  # by the name of the quantity


class Claim(NamedTuple):
    """`checks` has an argument for each piece of evidence that it needs. Its docstring is the rule."""

    checks: Callable[..., Checks]
    statement: str
    source: str  # a link to the results that the checks draw on
    paper: str  # what the paper reports, where its tables cannot go through the checks

    @property
    def needs(self) -> list[str]:
        return [name.replace("_", "-") for name in inspect.signature(self.checks).parameters]

    @property
    def rule(self) -> str:
        return " ".join((self.checks.__doc__ or "").split())


class Claims(dict[str, Claim]):
    def add(self, statement: str, source: str, paper: str = "") -> Callable[[Any], Any]:
        """A decorator for a function that returns a claim's checks. The claim's key is its name."""

        def added(checks: Callable[..., Checks]) -> Callable[..., Checks]:
            self[checks.__name__.replace("_", "-")] = Claim(checks, statement, source, paper)
            return checks

        return added


class Finding(NamedTuple):
    claim: Claim
    checks: Checks

    @property
    def verdict(self) -> str:
        """A claim asserts all of its checks, so one that fails is enough to refute it."""
        verdicts = {check.verdict for check in self.checks.values()}
        return FAILS if FAILS in verdicts else OPEN if OPEN in verdicts else HOLDS

    @property
    def weakest(self) -> str:
        """Of the checks that give the verdict, the one least in the claim's favour."""
        deciding = [name for name, check in self.checks.items() if check.verdict == self.verdict]
        return min(deciding, key=lambda name: self.checks[name].strength)


@cache
def paper_claims() -> Claims:
    """From the cells tagged "claims" in the verdicts notebook, so that every page judges by those."""
    namespace: dict[str, Any] = {}
    for cell in jupytext.read(bundled("notebooks") / "verdicts.py").cells:
        if "claims" in cell.metadata.get("tags", []):
            exec(cell.source, namespace)
    return Claims(namespace["claims"])
