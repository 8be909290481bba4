import errno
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
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from small_runs import run, sources

import alauc
import alauc_core as core
from alauc.common.bundled import bundled
from alauc.experiment.trial import run_trial
from alauc.learn.encoding import Encoder
from alauc.store.fingerprint import fingerprint

pytestmark = pytest.mark.usefixtures("cache")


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


HIDING_PLACES = {
    "namespace": "box = SimpleNamespace(v={v})\ndef sign(): return box.v",
    "fitted model": "m = LinearRegression().fit([[0], [1]], [0, {v}])\ndef sign(): return m.coef_[0]",
    "method": "class T(NamedTuple):\n a: int\n def v(self): return {v}\nt = T(0)\ndef sign(): return t.v()",
    "default": "class T(NamedTuple):\n v: int = {v}\ndef sign(): return T().v",
    "factory": "@dataclass\nclass T:\n v: int = field(default_factory=lambda: {v})\ndef sign(): return T().v",
    "vectorize": "f = np.vectorize(lambda _: {v})\ndef sign(): return f(0)",
    "cached method": "class T:\n @cache\n def v(self): return {v}\ndef sign(): return T().v()",
    "decorator": "def by(v): return lambda f: wraps(f)(lambda: v)\n@by({v})\ndef sign(): pass",
    "bound method": "sign = [{v}].copy; get = sign\ndef sign(): return get()[0]",
    "frame": "table = pd.DataFrame([[{v}]])\ndef sign(): return table.iloc[0, 0]",
    "module": "m = ModuleType('__main__'); m.f = lambda: {v}\ndef sign(): return m.f()",
}
OPEN_ENDED = {
    "getattr": "m = ModuleType('__main__'); m.f = lambda: {v}\ndef sign(): return getattr(m, 'f')()",
    "environment": "os.environ['SIGN'] = '{v}'\ndef sign(): return int(os.environ['SIGN'])",
    "generator": "g = ({v} for _ in range(999))\ndef sign(): return next(g)",
}
IMPORTS = """
import os, numpy as np, pandas as pd
from dataclasses import dataclass, field
from functools import cache, wraps
from types import ModuleType, SimpleNamespace
from typing import NamedTuple
from sklearn.linear_model import LinearRegression
def sampler(s): return s.best(s.pool, sign() * s.model.scores(s.pool))
"""


@pytest.mark.parametrize("place", HIDING_PLACES | OPEN_ENDED)
def test_no_change_hides_from_the_fingerprint(place, monkeypatch):
    monkeypatch.setenv("SIGN", "")

    def sampler(v):
        namespace = {"__name__": "__main__"}
        exec(IMPORTS + (HIDING_PLACES | OPEN_ENDED)[place].format(v=v), namespace)
        return namespace["sampler"]

    first, same, other = (fingerprint(sampler(v)) for v in (1, 1, -1))
    assert first is other is None if place in OPEN_ENDED else first == same != other
    run(sampler(1))
    pd.testing.assert_frame_equal(run(sampler(-1)), run(sampler(-1), reuse=False))
    assert sources(run(sampler(-1))) == ((0, 0, 4) if place in OPEN_ENDED else (0, 4, 0))


def test_a_frozen_step_counts_by_what_it_was_fitted_to():
    X = Encoder().fit_transform(alauc.load("vote")[0])
    step = PCA(1).fit(X)
    learner = make_pipeline(FrozenEstimator(step), LogisticRegression())
    before = run("random", learner=learner)
    step.fit(X[:3])
    after = run("random", learner=learner)
    pd.testing.assert_frame_equal(after, run("random", learner=learner, reuse=False))
    assert not after["auc"].equals(before["auc"])


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_change_that_no_fingerprint_shows_is_caught_by_a_replay(tmp_path, monkeypatch, n_jobs):
    def sampler(s):
        return s.best(s.pool, int(os.path.expandvars("$SIGN")) * s.model.scores(s.pool))

    monkeypatch.setenv("SIGN", "1")
    assert [sources(run(sampler, n_jobs=n_jobs)) for _ in range(2)] == [(0, 0, 4), (0, 4, 0)]
    monkeypatch.setenv("SIGN", "-1")
    assert sources(run(sampler, repeats=1, n_jobs=n_jobs)) == (0, 0, 2)
    pd.testing.assert_frame_equal(run(sampler), run(sampler, reuse=False))


def test_a_name_used_only_in_an_annotation_is_no_part_of_a_portable_fingerprint(monkeypatch):
    before = fingerprint(Encoder, portable=True)
    monkeypatch.setattr("alauc.learn.coders.Floats", list[float])  # NumPy's aliases change between versions
    assert fingerprint(Encoder, portable=True) == before


def test_editing_a_source_file_changes_only_the_fingerprints_that_reach_it(tmp_path):
    shutil.copytree(bundled("alauc"), tmp_path / "alauc", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(core.__file__, tmp_path)
    script = (
        "import alauc; from alauc.experiment.trial import run_trial\n"
        "from alauc.store.fingerprint import fingerprint as f\n"
        "print(*[f(run_trial, alauc.SVM, alauc.SAMPLERS[s], portable=True) for s in ('ranc', 'ers')])"
    )

    def after(file, old, new):
        assert old in (source := (tmp_path / file).read_text(encoding="utf-8"))
        (tmp_path / file).write_text(source.replace(old, new), encoding="utf-8")
        return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, text=True).split()

    ranc, ers = after("alauc_core.py", "Rank Climbing", "Another docstring")
    assert ranc == fingerprint(run_trial, alauc.SVM, core.ranc, portable=True)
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
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="No space left"):
        patch.setattr(Path, "replace", full)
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
