import json
import shutil
import site
import subprocess
import venv
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits, load_iris
from small_runs import run, sources

import alauc
import alauc_core as core
from alauc.cli.main import main
from alauc.common.bundled import bundled
from alauc.common.parallel import restart_workers
from alauc.store import recipes
from alauc.store import shipped as store
from alauc.upkeep.shipping import ship
from alauc.upkeep.verify import Guided, certify, verify

quick_verify = partial(verify, n_jobs=1)
pytestmark = pytest.mark.usefixtures("cache")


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
    [
        ("auc", False, "checksum"),
        ("auc", True, "the AUC after 3"),
        ("queried", True, "one row of state.pool"),
    ],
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
    assert ["picks differ" in r.problem for r in certify(n_jobs=1) if r.problem] == [True]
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


def test_a_trial_in_batches_replays_exactly(monkeypatch, tmp_path):
    monkeypatch.setenv("ALAUC_RESULTS", str(tmp_path / "results"))
    monkeypatch.setenv("ALAUC_REQUESTS", str(tmp_path / "requests"))
    alauc.run("vote", "estauc", batch_size=10, repeats=1, max_folds=1, n_jobs=1)
    ship(tmp_path / "requests")
    assert [(r.problem, r.picks, r.moved) for r in certify(n_jobs=1)] == [(None, 150, 0)]


def test_a_later_format_is_refused(shipped):
    store.write_manifest(store.read_manifest() | {"format": 3})
    with pytest.raises(ValueError, match="format 3"):
        run("closest")


def test_the_projects_own_results_are_current(monkeypatch, capsys):
    monkeypatch.delenv("ALAUC_RESULTS")
    restart_workers()  # those of an earlier test would keep its environment
    assert main(["verify", "--picks", "8"]) == 0, capsys.readouterr().out
    assert sum(path.stat().st_size for path in store.results_folder().rglob("*.*")) < 30e6
    assert sources(alauc.run("ionosphere")) == (800, 0, 0)


def test_a_manifest_of_format_1_opens_whole_and_can_be_certified(tmp_path):
    shutil.copytree(Path(__file__).parent / "fixtures/results-1", tmp_path / "results")
    before = json.loads((tmp_path / "results/manifest.json").read_text(encoding="utf-8"))["experiments"]
    after = store.read_manifest()["experiments"]
    assert [e["sha256"] for e in after.values()] == [e["sha256"] for e in before.values()]
    assert [r.problem for r in certify(n_jobs=1)] == [None] * 3
    small = partial(alauc.run, learner=alauc.SVM(), n_queries=4, repeats=1, max_folds=1)
    assert sources(small("vote", ["estauc", "cost-curve"])) == (2, 0, 0)
    assert sources(small(load_iris(return_X_y=True), "closest")) == (1, 0, 0)


def test_keys_and_portable_fingerprints_outlast_a_move_and_another_site_packages(shipped, tmp_path):
    copy = tmp_path / "moved"
    shutil.copytree(bundled("alauc"), copy / "alauc", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(bundled("data/uci"), copy / "data/uci")
    shutil.copy(core.__file__, copy)
    (copy / "alauc/learn/encoding.py").rename(copy / "alauc/learn/elsewhere.py")
    for path in copy.rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        path.write_text(source.replace("learn.encoding", "learn.elsewhere"), encoding="utf-8")
    venv.create(tmp_path / "layer")  # an empty environment, which a .pth file lays over this one
    [folder] = (tmp_path / "layer").rglob("site-packages")
    (folder / "base.pth").write_text("\n".join(site.getsitepackages()))
    script = "import alauc; print(alauc.run('vote', 'estauc', n_queries=8, repeats=1, max_folds=1).attrs)"
    python = next((tmp_path / "layer").glob("[bS]*/python*"))
    assert "'shipped': 1" in subprocess.check_output([python, "-c", script], cwd=copy, text=True)


@pytest.mark.parametrize("name", recipes.HOMES)
def test_each_stable_name_leads_to_its_function_or_class(name):
    assert recipes.describe(recipes.find(f"alauc.{name}")) == {"function": f"alauc.{name}"}


def test_a_learner_that_was_fitted_before_finds_the_shipped_trials(shipped):
    fitted = clone(alauc.PAPER_SVM).fit([[0], [1]], [0, 1])
    assert sources(run("closest", learner=fitted))[0] == 1


@pytest.mark.parametrize("home", ["alauc.renamed", "alauc.learn.models"])
def test_verify_fails_when_a_module_is_renamed(shipped, home, monkeypatch, capsys):
    monkeypatch.setitem(recipes.HOMES, "Encoder", home)
    assert main(["verify"]) == 1 and "0 of 2 replayed" in capsys.readouterr().out


def test_verify_fails_when_it_could_check_nothing(shipped, capsys):
    manifest = json.loads(json.dumps(store.read_manifest()))
    for entry in manifest["experiments"].values():
        entry["recipe"]["source"] = "usps"
    store.write_manifest(manifest)
    assert main(["verify"]) == 1 and "2 more were skipped" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("utility", "then", "moved"),
    [
        ([5e4, 5e4 - 0.01, 0], None, False),  # single precision's rounding
        ([5e4, 5e4 - 1, 0], None, True),
        ([2e-15, -1e-15, 0], None, False),  # all zero, but for rounding
        ([2e-12, -1e-12, 0], None, True),
        ([1, -np.inf, 0], None, True),
        ([1, 1, 0], [7, 7 - 1e-9], False),
        ([1, 1, 0], [7, 6], True),
    ],
)
def test_a_pick_counts_as_moved_only_beyond_rounding(utility, then, moved):
    rows = np.arange(3)
    state = Guided(None, None, rows[:0], rows[:0], rows, None, -rows, stored=[1])
    tie_break = then and (lambda _: np.array(then))
    assert state.follow(lambda s: s.best(rows, np.array(utility, float), tie_break)) == 1
    assert bool(state.moved) == moved


@pytest.mark.parametrize(("n_moved", "passes"), [(3, True), (4, False)])
def test_only_a_few_picks_of_a_trial_may_move(shipped, n_moved, passes, monkeypatch):
    best = Guided.best

    def shaken(s, rows, utility, then=None):
        return best(s, rows, -utility if len(s.labeled) < 15 + n_moved else utility, then)

    monkeypatch.setattr(Guided, "best", shaken)
    monkeypatch.setattr(Guided, "contenders", lambda s, *_: s.candidates())  # so that there is a worse row
    assert [(r.problem is None, r.moved) for r in quick_verify()] == [(passes, n_moved * passes)] * 2


def test_shipping_refuses_code_that_changed_since_the_request(shipped, tmp_path, monkeypatch):
    before = store.read_manifest()
    monkeypatch.setattr(core, "sigmoid", lambda z: (1 + np.tanh(z / 2)) / 2)
    with pytest.raises(ValueError, match="estauc on vote is not what it was"):
        ship(tmp_path / "log")
    assert store.read_manifest() == before


def test_shipping_again_leaves_unchanged_files_alone(shipped, tmp_path, monkeypatch):
    def stamps():
        return {path.name[:6]: path.stat().st_ino for path in (tmp_path / "results").rglob("*.*")}

    before = stamps()
    ship(tmp_path / "log")
    assert stamps() == before
    monkeypatch.setenv("ALAUC_REQUESTS", str(tmp_path / "log"))
    run("closest")
    ship(tmp_path / "log")
    assert {name for name, stamp in stamps().items() if stamp != before[name]} == {"closes", "manife"}
