"""The shipped USPS curves serve with no digits, and nothing reaches for the network."""

import json

import numpy as np
import pandas as pd
import pytest

import alauc
from alauc.learn import usps
from alauc.present.tables import data_table
from alauc.site.catalog import plan
from alauc.site.execute import execute
from alauc.store.shipped import read_manifest
from alauc.upkeep import verify

SMALL = {"repeats": 1, "max_folds": 1, "n_queries": 2, "n_jobs": 1}


@pytest.fixture(autouse=True)
def no_download(monkeypatch, tmp_path):
    monkeypatch.setattr(usps, "user_cache_path", lambda name: tmp_path / "downloads")


@pytest.fixture
def other_copy(monkeypatch, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 9, (824 + 708, 256))
    frame = pd.DataFrame(pixels, columns=usps.PIXELS).assign(digit=[3] * 824 + [8] * 708)
    frame.to_csv(tmp_path / usps.FILE_NAME, index=False)
    monkeypatch.setenv("ALAUC_DATA", str(tmp_path))


def test_the_curves_and_table_1_never_look_for_the_digits(monkeypatch):
    monkeypatch.setattr(usps, "usps_path", lambda: pytest.fail("looked for the digits"))
    assert alauc.run("usps", ["closest"]).attrs["trials"] == {"shipped": 100, "cached": 0, "computed": 0}
    assert data_table(["usps"]).iloc[0].tolist() == ["1416", "1416", "256", "256", "1.00", "1.00"]


@pytest.mark.parametrize(
    "change", [{"n_initial": 16}, {"measures": ["f1"]}, {"reuse": False}, {"repeats": 11}]
)
def test_anything_else_needs_them(change):
    with pytest.raises(usps.UspsUnavailable, match="Leave out usps"):
        alauc.run("usps", ["random"], **SMALL | change)


def test_another_copy_keeps_the_shipped_curves_but_is_never_mixed_with_them(other_copy):
    assert alauc.run("usps", ["random"], **SMALL).attrs["trials"]["shipped"] == 1
    assert alauc.run("usps", ["random"], **SMALL | {"repeats": 11}).attrs["trials"]["shipped"] == 0


def replay_of_usps():
    entries = read_manifest()["experiments"].items()
    return verify._replay(*next(item for item in entries if item[1]["recipe"]["source"] == "usps"), 2, 0)


def test_verify_says_why_it_skips(request):
    assert replay_of_usps().skipped == "they need the USPS digits"
    request.getfixturevalue("other_copy")
    replay = replay_of_usps()
    assert "not the one that made them" in replay.skipped and replay.problem is None


def test_a_page_that_needs_absent_digits_runs_without_them_and_says_so(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    parameters = {
        "datasets": "vote,usps",
        "samplers": "closest",
        "n_initial": "16",
        "n_queries": "2",
        "repeats": "1",
        "max_folds": "2",
    }
    [outcome] = execute(plan(["uci"], parameters))
    assert not isinstance(outcome.result, str), outcome.result
    assert "USPS is left out of this page" in json.dumps(outcome.result)
