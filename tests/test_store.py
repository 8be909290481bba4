import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from sklearn.datasets import load_digits

import alauc
import alauc_core as core
from alauc.cli.main import main
from alauc.common.bundled import bundled
from alauc.experiment.identity import trial_code
from alauc.learn.encoding import Encoder
from alauc.store import trials as store
from alauc.store.fingerprint import fingerprint
from alauc.upkeep.shipping import ship
from alauc.upkeep.verify import certify, verify

run = partial(alauc.run, "vote", n_queries=8, repeats=2, max_folds=2, n_jobs=1)
quick_verify = partial(verify, n_jobs=1)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ALAUC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("ALAUC_RESULTS", str(tmp_path / "results"))
    return tmp_path / "cache"


def sources(curves):
    return tuple(curves.attrs["trials"][name] for name in ("shipped", "cached", "computed"))


def test_only_what_is_missing_is_computed():
    first = run("closest")
    again = run("closest")
    assert (sources(first), sources(again)) == ((0, 0, 4), (0, 4, 0))
    pd.testing.assert_frame_equal(first, again)
    assert sources(run(["closest", "ranc"], repeats=3)) == (0, 4, 8)
    pd.testing.assert_frame_equal(run("closest", n_queries=3), run("closest", n_queries=3, reuse=False))
    assert sources(run("closest", n_queries=3)) == (0, 4, 0)
    for change in ({"n_queries": 9}, {"seed": 1}, {"learner": alauc.SVM(C=2)}, {"reuse": False}):
        assert sources(run("closest", **change)) == (0, 0, 4)


def test_changed_data_is_computed_again():
    X, y = alauc.load("diabetes")
    own = partial(alauc.run, samplers="random", n_queries=2, repeats=1, max_folds=1)
    assert [sources(own((X, y))) for _ in range(2)] == [(0, 0, 1), (0, 1, 0)]
    X.iloc[5, 2] += 1e-9
    assert sources(own((X, y))) == (0, 0, 1)


EDITED = """
import numpy as np
OFFSET = {offset}
class Helper:
    def distance(self, h):
        return np.{norm}(h - OFFSET)
def make(sign):
    def mine(s, scale={scale}):
        {comment}
        return s.best(s.pool, sign * scale * Helper().distance(s.model.scores(s.pool)))
    return mine
sampler = make({sign})
"""
ORIGINAL = {"offset": 0, "norm": "abs", "scale": 1, "sign": -1, "comment": ""}


@pytest.mark.parametrize(
    "edit", [{"offset": 1}, {"norm": "exp"}, {"scale": -1}, {"sign": 1}, {"comment": "# why"}]
)
def test_an_edit_anywhere_in_a_samplers_reach_is_noticed(edit):
    def computed(**parts):
        namespace = {"__name__": "__main__"}
        exec(EDITED.format(**parts), namespace)
        return sources(run(namespace["sampler"]))[2]

    assert computed(**ORIGINAL) == 4
    assert computed(**ORIGINAL | edit) == (0 if "comment" in edit else 4)


def test_a_name_used_only_in_an_annotation_is_no_part_of_a_portable_fingerprint(monkeypatch):
    before = fingerprint(Encoder, portable=True)
    monkeypatch.setattr("alauc.learn.coders.Floats", list[float])  # NumPy's aliases change between versions
    assert fingerprint(Encoder, portable=True) == before


def test_editing_a_source_file_changes_only_the_fingerprints_that_reach_it(tmp_path):
    shutil.copytree(bundled("alauc"), tmp_path / "alauc", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(core.__file__, tmp_path)
    script = (
        "import alauc; from alauc.experiment.identity import trial_code\n"
        "print(*[trial_code(alauc.PAPER_SVM, alauc.SAMPLERS[s], True) for s in ('ranc', 'ers')])"
    )

    def after(file, old, new):
        assert old in (source := (tmp_path / file).read_text(encoding="utf-8"))
        (tmp_path / file).write_text(source.replace(old, new), encoding="utf-8")
        return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, text=True).split()

    ranc, ers = after("alauc_core.py", "Rank Climbing", "Another docstring")
    assert ranc == trial_code(alauc.PAPER_SVM, core.ranc, True)
    edited_ranc, same_ers = after("alauc_core.py", "h > h_l", "h >= h_l")
    assert edited_ranc != ranc and same_ers == ers
    assert after("alauc/learn/svm/solver.py", "(down + up) / 2", "down")[1] != ers


def test_samplers_that_hold_state_hash_by_its_value():
    class Shifted:
        def __init__(self, by):
            self.by = by

    assert fingerprint(Shifted(1)) == fingerprint(Shifted(1)) != fingerprint(Shifted(2))


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-12], lambda b: b[:30] + b"\xff" + b[31:], None]
)
def test_a_damaged_or_misplaced_cache_file_is_recomputed(cache, damage):
    expected = run("closest")
    first, second, *_ = sorted(cache.rglob("*.trial"))
    first.write_bytes(damage(first.read_bytes()) if damage else second.read_bytes())
    again = run("closest")
    assert sources(again) == (0, 3, 1)
    pd.testing.assert_frame_equal(again, expected)


def test_a_full_disk_loses_no_result(cache, monkeypatch):
    def half_written(path, content):
        with open(path, "wb") as file:
            file.write(content[:9])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="No space left"):
        patch.setattr(Path, "write_bytes", half_written)
        during = run("closest")
    assert not [path for path in cache.rglob("*") if path.is_file()]
    pd.testing.assert_frame_equal(run("closest"), during)


LONG = {"samplers": ["estauc", "rans"], "n_queries": 40, "repeats": 6, "max_folds": 5}


def start_long_run(n_jobs):
    script = f"import alauc; alauc.run('vote', n_jobs={n_jobs}, **{LONG})"
    return subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.DEVNULL, start_new_session=True)


@pytest.mark.skipif(os.name != "posix", reason="signals")
@pytest.mark.parametrize(("how", "n_jobs"), [("SIGINT", 2), ("SIGKILL", 1)])
def test_a_killed_run_resumes(cache, how, n_jobs):
    process = start_long_run(n_jobs)
    while len(list(cache.rglob("*.trial"))) < 5:
        assert process.poll() is None
        time.sleep(0.005)
    os.killpg(process.pid, getattr(signal, how))
    assert process.wait() != 0
    kept = len(list(cache.rglob("*.trial")))
    resumed = run(**LONG)
    assert sources(resumed) == (0, kept, 60 - kept) and kept < 60
    pd.testing.assert_frame_equal(resumed, run(**LONG, reuse=False))


def test_two_runs_share_one_cache():
    assert [process.wait() for process in [start_long_run(1), start_long_run(1)]] == [0, 0]
    loaded = run(**LONG)
    assert sources(loaded) == (0, 60, 0)
    pd.testing.assert_frame_equal(loaded, run(**LONG, reuse=False))


@pytest.fixture
def shipped(tmp_path, cache, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("ALAUC_REQUESTS", str(tmp_path / "log"))
        curves = run(["estauc", "closest"], max_folds=1, repeats=1)
        run(lambda s: s.draw(s.pool))
    assert len(ship(tmp_path / "log")["experiments"]) == 2  # nobody could replay the lambda
    shutil.rmtree(cache)
    return curves


def test_shipped_results_load_and_verify(shipped, monkeypatch):
    loaded = run(["estauc", "closest"], max_folds=1, repeats=1)
    assert sources(loaded) == (2, 0, 0)
    pd.testing.assert_frame_equal(loaded, shipped)
    assert sources(run("closest")) == (1, 0, 3)
    assert [(r.problem, r.picks, r.stale) for r in quick_verify()] == [(None, 8, False)] * 2
    monkeypatch.setenv("ALAUC_REUSE", "0")
    assert sources(run("estauc"))[0] == 0


@pytest.mark.parametrize(
    ("column", "mend_checksum", "message"),
    [("auc", False, "checksum"), ("auc", True, "the AUC after 3"), ("queried", True, "query 4 picks")],
)
def test_tampered_curves_fail(shipped, column, mend_checksum, message, capsys):
    manifest = json.loads(json.dumps(store.read_manifest()))
    entry = next(e for e in manifest["experiments"].values() if "estauc" in e["file"])
    trial = store.read_results(entry)[0, 0]
    values = getattr(trial, column).copy()
    values[3] = values[3] - 0.003 if column == "auc" else values[7]
    checksum = store.write_results(entry["file"], {(0, 0): trial._replace(**{column: values})}, 15)
    if mend_checksum:
        entry["sha256"] = checksum
        store.write_manifest(manifest)
    else:
        with pytest.warns(UserWarning, match="checksum"):
            assert sources(run("estauc"))[0] == 0
    assert [message in r.problem for r in quick_verify() if r.problem] == [True]


def test_changed_behaviour_fails_and_cannot_be_certified(shipped, monkeypatch):
    original = core.self_ordered_pairs
    monkeypatch.setattr(core, "self_ordered_pairs", lambda z: -original(z))
    assert ["picks row" in r.problem for r in certify(n_jobs=1) if r.problem] == [True]
    assert sources(run(["estauc", "closest"], max_folds=1, repeats=1)) == (1, 0, 1)


def test_a_pure_refactor_can_be_certified(shipped, monkeypatch):
    monkeypatch.setattr(core, "sigmoid", lambda z: (1 + core.np.tanh(z / 2)) / 2)
    assert sorted(r.stale for r in quick_verify()) == [False, True]
    assert sources(run("estauc", reuse=True))[0] == 0
    certify(n_jobs=1)
    assert store.read_manifest()["certified"]["picks"] == 16
    assert sources(run("estauc"))[0] == 1


def test_shipped_trials_are_found_whatever_the_order_of_keywords_or_the_other_data_sets(
    monkeypatch, tmp_path
):
    monkeypatch.setenv("ALAUC_RESULTS", str(tmp_path / "results"))
    monkeypatch.setenv("ALAUC_REQUESTS", str(tmp_path / "requests"))
    small = partial(alauc.run, repeats=1, max_folds=1, n_queries=2, n_jobs=1)
    digits = {f"{n} digits": partial(load_digits, n_class=n, return_X_y=True) for n in (3, 4)}
    runs = [partial(small, digits, "closest"), partial(small, "vote", alauc.cost_sampler(0.1, 0.3))]
    for each in runs:
        each()
    ship(tmp_path / "requests")
    assert [sources(each()) for each in runs] == [(2, 0, 0), (1, 0, 0)]


def test_a_trial_in_batches_replays_with_no_near_tie(monkeypatch, tmp_path):
    monkeypatch.setenv("ALAUC_RESULTS", str(tmp_path / "results"))
    monkeypatch.setenv("ALAUC_REQUESTS", str(tmp_path / "requests"))
    alauc.run("vote", "estauc", batch_size=10, repeats=1, max_folds=1, n_jobs=1)
    ship(tmp_path / "requests")
    assert [(r.problem, r.picks, r.near_ties) for r in certify(n_jobs=1)] == [(None, 150, 0)]


def test_a_later_format_is_refused(shipped):
    store.write_manifest(store.read_manifest() | {"format": 2})
    with pytest.raises(ValueError, match="format 2"):
        run("closest")


def test_the_projects_own_results_are_current(monkeypatch, capsys):
    monkeypatch.delenv("ALAUC_RESULTS")
    assert main(["verify", "--picks", "8"]) == 0, capsys.readouterr().out
    assert sum(path.stat().st_size for path in store.results_folder().rglob("*.*")) < 20e6
    assert sources(alauc.run("ionosphere")) == (800, 0, 0)
