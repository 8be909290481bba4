import tomllib
from importlib.metadata import version
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]


def test_the_conda_environment_lists_every_dependency():
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    listed = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    offered = [*listed[:-1], *listed[-1]["pip"]]
    assert set(wanted) <= {name.removesuffix("-base").removesuffix("-core") for name in offered}


def test_the_version_is_the_same_everywhere():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == version("alauc")
    assert f"## {version('alauc')}\n" in (ROOT / "CHANGELOG.md").read_text()
