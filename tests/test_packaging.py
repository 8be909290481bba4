import re
import tomllib
from importlib.metadata import version
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]


def test_the_conda_environment_lists_every_dependency():
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    listed = yaml.safe_load((ROOT / "environment.yml").read_text("utf-8"))["dependencies"]
    offered = [*listed[:-1], *listed[-1]["pip"]]
    everywhere = {name for name in wanted if ";" not in name}
    assert everywhere <= {re.sub("-base|-core", "", name) for name in offered}


def test_every_dependency_has_a_floor():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    assert [
        name for name in project["dependencies"] + extras["dask"] + extras["rivals"] if ">=" not in name
    ] == []


def test_the_version_is_the_same_everywhere():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["version"] == version("alauc")
    assert f"## {version('alauc')}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")
