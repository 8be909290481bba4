"""Manifests of format 1, whose recipes held module paths and every default."""

from typing import Any

from alauc.store.fingerprint import OWN
from alauc.store.recipes import find, key_of, without_defaults

_RENAMED = {"alauc.experiment.cost.cost_curve": "least_cost"} | {
    f"alauc.experiment.multiclass_samplers.{name}": f"{name}_multiclass"
    for name in ("closest", "ers", "estauc", "random_cs")
}


def from_format_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """The same files under today's keys. `alauc verify --certify` then shows if today's code gives them."""
    entries = [entry | {"recipe": _converted(entry["recipe"])} for entry in manifest["experiments"].values()]
    return manifest | {"format": 2, "experiments": {key_of(entry["recipe"]): entry for entry in entries}}


def _converted(recipe: Any) -> Any:
    if isinstance(recipe, list):
        return [_converted(item) for item in recipe]
    if not isinstance(recipe, dict):
        return recipe
    new = {name: _converted(value) for name, value in recipe.items()}
    for kind in {"partial", "function", "class"} & set(new):
        if new[kind].partition(".")[0] in OWN:
            new[kind] = f"alauc.{_RENAMED.get(new[kind], new[kind].rpartition('.')[2])}"
    if "class" in new:
        new["with"] = without_defaults(find(new["class"]), new["with"])
    return new
