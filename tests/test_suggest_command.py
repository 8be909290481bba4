from pathlib import Path

import pandas as pd
import pytest
from messy import as_typed, command, customers

import alauc

FRAME, TRUTH = customers()
BY_SPEND = dict(zip(FRAME["spend"], TRUTH, strict=True))


@pytest.fixture
def suggest(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("data.csv", index=False)
    return lambda *more: command(capsys, "suggest", "data.csv", "--label", "label", "-n", 5, *more)


def fill_in(path="next.csv", **replaced):
    batch = as_typed(path)
    batch = batch.assign(label=batch["spend"].astype(float).map(BY_SPEND)).assign(**replaced)
    batch.to_csv(path, index=False)
    return batch


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("dropped", [[], ["id"]])
def test_three_rounds_with_rows_resorted_and_deleted(suggest, dropped):
    frame, offered = FRAME.drop(columns=dropped), []
    for seed in range(3):
        frame = frame.sample(frac=1, random_state=seed)
        frame.to_csv("data.csv", index=False)
        before = Path("data.csv").read_bytes()
        assert suggest()[0] == 0 and Path("data.csv").read_bytes() == before
        typed = as_typed("next.csv")[frame.columns]
        assert len(typed.merge(as_typed("data.csv"))) == 5
        offered += fill_in()["spend"].astype(float).tolist()
        frame = frame[frame["spend"] != offered[-1]]
    assert len(set(offered)) == 15

    status, said = suggest("-o", "next.csv", "--ranked", "all.csv")
    assert status == 0 and "deleted or changed: 2 answers" in said
    ranked = pd.read_csv("all.csv").dropna(subset="label")
    assert len(pd.read_csv("all.csv")) == 118 and len(ranked) == 24 + 13
    assert ranked["label"].tolist() == ranked["spend"].map(BY_SPEND).tolist()


def test_a_ranking_takes_in_the_last_batch(suggest):
    suggest()
    fill_in()
    suggest("--ranked", "all.csv")
    assert pd.read_csv("all.csv")["label"].count() == 29


def test_a_batch_saved_by_a_spreadsheet_still_merges(suggest):
    suggest("-o", "first.csv", "-n", 96)
    batch = fill_in("first.csv").sort_values("id").head(5)
    batch.assign(id=batch["id"].astype(int)).to_csv("first.csv", index=False, sep=";", encoding="cp1252")
    status, said = suggest("--labels", "first.csv")
    assert status == 0 and "29 labelled" in said and not set(batch["id"]) & set(as_typed("next.csv")["id"])


@pytest.mark.parametrize("name", ["next.xlsx", "next.parquet", "next.tsv"])
def test_other_formats_go_round(suggest, name):
    suggest("-o", name)
    if name.endswith("xlsx"):
        pd.read_excel(name, dtype=str, engine="openpyxl").assign(label="yes").to_excel(name, index=False)
    elif name.endswith("parquet"):
        pd.read_parquet(name).assign(label="yes").to_parquet(name)
    else:
        as_typed(name, sep="\t").assign(label="yes").to_csv(name, sep="\t", index=False)
    assert "29 labelled" in suggest("-o", name)[1]


def test_a_conflict_is_named_and_nothing_changes(suggest):
    FRAME[:1].assign(label={"yes": "no", "no": "yes"}[TRUTH[0]]).to_csv("other.csv", index=False)
    before = files()
    status, said = suggest("--labels", "other.csv")
    assert status == 1 and files() == before
    assert "id 001" in said and "line 2 of data.csv" in said and "line 2 of other.csv" in said


def test_a_slip_is_named_where_it_was_typed(suggest):
    suggest()
    fill_in(label=["yes", "no", "yse", "skip", ""])
    before = files()
    status, said = suggest()
    assert status == 1 and "'yse' (on line 4 of next.csv)" in said and files() == before
    fill_in(label=["yes", "no", "yes", "skip", ""], note="ask Ann")
    assert "27 labelled" in (said := suggest()[1]) and "1 skipped" in said
    assert as_typed("next.round1.csv")["note"][0] == "ask Ann"


@pytest.mark.parametrize("option", ["-o", "--ranked", "--answers"])
@pytest.mark.parametrize("name", ["data.csv", "link.csv", "thesis.csv"])
def test_no_file_of_the_users_is_overwritten(suggest, option, name):
    Path("link.csv").symlink_to("data.csv")
    Path("thesis.csv").write_text("a,b\n1,2\n")
    before = files()
    status, said = suggest(option, name)
    assert status == 1 and "overwrit" in said and files() == before


def test_labels_typed_into_the_ranking_are_not_lost(suggest):
    suggest("--ranked", "all.csv")
    assert suggest("--ranked", "all.csv")[0] == 0
    fill_in("all.csv")
    assert "is now all.copy1.csv" in suggest("--ranked", "all.csv")[1]
    assert "120 labelled" in suggest("--ranked", "all.csv", "--labels", "all.copy1.csv")[1]
    assert "nothing left to label" in suggest()[1]


def test_a_file_with_no_label_column(suggest):
    FRAME.drop(columns="label").to_csv("data.csv", index=False)
    assert "--add-label" in suggest()[1]
    assert "starter batch" in suggest("--add-label")[1]
    fill_in()
    assert "5 labelled" in suggest("--add-label")[1]


def test_ids_that_look_like_formulas_go_round(suggest):
    FRAME.assign(id="=" + FRAME["id"]).to_csv("data.csv", index=False)
    suggest()
    assert fill_in()["id"].str.startswith("'=").all()
    assert "29 labelled" in suggest()[1] and "29 labelled" in suggest()[1]


def test_a_newer_answers_file_is_refused(suggest):
    Path("data.label.answers.csv").write_text("alauc_format,more\n3,x\n")
    assert "another format" in suggest()[1]


def test_answers_stored_in_format_1_still_find_their_rows(tmp_path):
    (tmp_path / "t.csv").write_text("size,city,label\n1.5,Köln,\n2,Paris,\n2,Paris,\n7,,no\n", "utf-8")
    (tmp_path / "t.label.answers.csv").write_text(
        "key_column,key,answer,drawn_at_random,alauc_format\n"
        "alauc_key,r9c9c58caad5f,yes,yes,1\nalauc_key,rfd378693f1f1-2,skip,,1\n"
    )
    ranked = alauc.rank(tmp_path / "t.csv", "label").sort_index()
    assert ranked["label"].fillna("").tolist() == ["yes", "", "skip", "no"]
