"""Samplers named as module:function."""

import os
import subprocess
import sys

import pandas as pd
import pytest

import alauc
from alauc.cli.main import main
from alauc.common.specs import split_list, split_settings, with_settings
from alauc.samplers.names import by_label, is_own, resolve

SMALL = {"repeats": 1, "max_folds": 2, "n_queries": 3, "n_jobs": 1, "learner": alauc.NaiveBayes()}
MINE = """
from helper import SHIFT


def nth(s, n=0):
    return sorted(s.pool)[n + SHIFT]


def random(s):
    return s.pool[0]


def stateless():
    pass


LIMIT = 3
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, cache):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "helper.py").write_text("SHIFT = 0\n")
    return tmp_path


def picks(curves):
    return curves["queried"].dropna().tolist()


def nth(n):
    return picks(alauc.run("vote", lambda s: sorted(s.pool)[n], **SMALL, reuse=False))


def edit(path, old, new):
    """With the size and time unchanged, as Python's bytecode cache would not notice."""
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_settings_reach_the_function_and_its_label():
    curves = alauc.run("vote", ["mine:nth", "mine.py:nth( n = 4 )", "random"], **SMALL)
    assert list(curves["sampler"].unique()) == ["nth", "nth(n=4)", "random"]
    assert picks(curves[curves["sampler"] == "nth(n=4)"]) == nth(4) != nth(0)
    assert curves.attrs["own_samplers"] == ["nth", "nth(n=4)"]
    assert resolve("rar(tie_break=margin)").keywords == {"tie_break": "margin"}


def test_a_sampler_passes_neither_for_ours_nor_for_another(folder):
    (folder / "old.py").write_text(MINE)
    samplers = ["mine:random", "random", "mine:nth", "old:nth", "rar(tie_break=margin)"]
    assert list(by_label(samplers)) == ["mine:random", "random", "nth", "old:nth", "rar(tie_break=margin)"]
    assert list(map(is_own, samplers)) == [True, False, True, True, False]


@pytest.mark.parametrize("file, old, new", [("mine.py", "n=0", "n=2"), ("helper.py", "0", "2")])
def test_an_edit_is_never_answered_from_the_cache(folder, file, old, new):
    assert picks(alauc.run("vote", "mine:nth", **SMALL)) == nth(0)
    assert alauc.run("vote", "mine:nth", **SMALL).attrs["trials"]["cached"] == 2
    edit(folder / file, old, new)
    after = alauc.run("vote", "mine:nth", **SMALL)
    assert picks(after) == nth(2) and after.attrs["trials"]["cached"] == 0


def test_an_installed_sampler_is_known_by_its_code_and_not_its_version(folder, monkeypatch):
    from alauc.experiment.identity import trial_code

    (folder / "site/packaged-1.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend(folder / "site")
    codes = set()
    for n in (1, 22):
        (folder / "site/packaged.py").write_text(f"def pick(s):\n    return s.pool[{n}]\n")
        codes.add(trial_code(SMALL["learner"], resolve("packaged:pick")))
        del sys.modules["packaged"]
    assert len(codes - {None}) == 2


def test_another_folders_module_of_the_same_name_is_not_mistaken_for_it(folder, monkeypatch):
    resolve("mine:nth")
    (folder / "other").mkdir()
    (folder / "other/mine.py").write_text("def nth(s):\n    return sorted(s.pool)[5]\n")
    monkeypatch.chdir(folder / "other")
    assert picks(alauc.run("vote", "mine:nth", **SMALL)) == nth(5)


@pytest.mark.parametrize("age, shift", [(10**6, 5), (0, 0)], ids=["as imported", "edited since"])
def test_a_module_that_the_user_imported_is_kept_unless_its_file_changed(folder, age, shift):
    script = (
        "import mine; mine.SHIFT = 5; import os, time; "
        f"[os.utime(file, (time.time() + 2 - {age},) * 2) for file in ('mine.py', 'helper.py')]; "
        "from alauc.samplers.names import resolve; print(resolve('mine:nth').__globals__['SHIFT'])"
    )
    assert int(subprocess.check_output([sys.executable, "-c", script])) == shift


def test_a_misspelt_value_of_our_samplers_setting_is_refused():
    for spec in ["rar(tie_break=margn)", "rar-margin(true_labels=no)"]:
        with pytest.raises(ValueError, match="Unknown t"):
            resolve(spec)
    assert resolve("rar(tie_break=margin, true_labels=false)").keywords["true_labels"] is False


def test_worker_processes_import_it(folder):
    traced = "import os\nimport mine\n\ndef pick(s):\n    os.makedirs(f'by-{os.getpid()}', exist_ok=True)\n"
    (folder / "traced.py").write_text(traced + "    return mine.nth(s, 1)\n")
    assert picks(alauc.run("vote", "traced:pick", **SMALL | {"n_jobs": 2})) == nth(1)
    assert {path.name for path in folder.glob("by-*")} > {f"by-{os.getpid()}"}


def test_a_script_may_name_its_own_sampler(folder):
    call = "import alauc\nprint(list(alauc.samplers.names.by_label('script:nth')))"
    (folder / "script.py").write_text(f"{MINE}\nimport alauc.samplers.names\n{call}")
    result = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert result.stdout.endswith("['nth']\n"), result.stderr


@pytest.mark.parametrize(
    "spec, message",
    [
        ("mien:nth", "There is no mien.py in the current folder"),
        ("mine:nht", "Unknown function of mine 'nht'. Did you mean 'nth'"),
        ("mine:nth(m=1)", "unexpected keyword argument 'm'.*takes: s, n"),
        ("mine:nth(1)", "settings by name"),
        ("mine:nth(n=1", "settings by name"),
        ("mine:nth(n=1, n=2)", "each setting once"),
        ("mine:stateless", "takes: nothing"),
        ("mine:LIMIT", "of type int"),
        ("mine:", "module:function"),
        ("mine.nth", "Unknown sampler.*module:function"),
        ("broken:f", r"ZeroDivisionError.*\(broken.py, line 2\)"),
        ("needy:f", "No module named 'absent_library'"),
        ("json:f", "Give json.py another name"),
    ],
)
def test_a_bad_spec_is_explained(folder, spec, message):
    for name, text in {"broken": "\n1 / 0", "needy": "import absent_library", "json": "f = print"}.items():
        (folder / f"{name}.py").write_text(text)
    with pytest.raises(ValueError, match=message):
        alauc.run("vote", ["random", spec], **SMALL)
    assert not (folder / "cache").exists()


def test_an_error_inside_it_names_the_line(folder):
    (folder / "faulty.py").write_text("def pick(s):\n    return s.pool + s.labeled\n")
    with pytest.raises(ValueError, match="broadcast.*faulty.py, line 2"):
        alauc.run("vote", "faulty:pick", **SMALL)


def test_the_report_command_refuses_it_before_anything_runs(folder, capsys):
    assert main(["report", "uci", "-p", "samplers", "closest,mine:nth(m=1,k=2)"]) == 1
    assert "mine:nth(m=1,k=2) cannot be called" in capsys.readouterr().err
    assert not (folder / "reports").exists()


def test_suggest_takes_it(folder):
    rows = range(40)
    table = pd.DataFrame({"id": rows, "x": [i * 7 % 40 / 3 for i in rows], "y": ["a", "b"] * 3 + [None] * 34})
    table.to_csv("table.csv", index=False)
    assert main(["suggest", "table.csv", "--label", "y", "-n", "1", "--sampler", "mine:nth(n=4)"]) == 0
    assert pd.read_csv("next.csv")["id"].tolist() == [10]


@pytest.mark.parametrize(
    "settings",
    [{}, {"a": 1e-3, "b": "word", "c": "two, words", "d": None, "e": [1, 2], "f": "true", "g": True}],
)
def test_settings_read_back_as_written(settings):
    assert split_settings(with_settings("name", settings)) == ("name", settings)


def test_lists_are_split_outside_brackets_and_quotes():
    text = "m:f(a=1,b=','), Bob's (2).csv,'a,b.csv',Ann's.csv"
    assert split_list(text) == ["m:f(a=1,b=',')", "Bob's (2).csv", "a,b.csv", "Ann's.csv"]
