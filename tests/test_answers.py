"""No label is lost or put on another row, whatever ordinary thing is done to the files."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from messy import as_typed, command, customers
from programs import program

import alauc
from alauc.labelling import rounds
from alauc.labelling.answers.ledger import Ledger
from alauc.labelling.session import Session
from alauc.labelling.sheet import Reading, Sheet

FRAME, TRUTH = customers(n=60, labelled=10)
FRAME = FRAME.rename(columns={"label": "y"}).assign(id=range(1, 61))
PLAIN = FRAME.drop(columns="id")
ANSWERS = "t.y.answers.csv"
QUICK = ("--sampler", "random", "--learner", "naive-bayes")
LONG_IDS = [str(4_000_123_412_341_200 + i) for i in range(60)]


@pytest.fixture
def suggest(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save(FRAME)
    return lambda *more, table="t.csv": command(
        capsys, "suggest", table, "--label", "y", "-n", 8, *QUICK, *more
    )


def save(table, path="t.csv", **options):
    table.to_csv(path, index=False, **options)


def fill_in(labels=("yes", "no"), path="next.csv", column="y"):
    """Types the labels in turn, and returns each under its row's spend."""
    batch = as_typed(path)
    batch[column] = np.resize(labels, len(batch))
    save(batch, path)
    return dict(zip(batch["spend"].astype(float), batch[column], strict=True))


def answered(table="t.csv", **reading):
    """The answer of each row that has one, under its spend."""
    sheet = Sheet(table, "y", Reading(**reading))
    spend = sheet.cells["spend"].astype(str).str.replace(",", ".").astype(float)
    return {spend.iloc[row]: answer.label for row, answer in Ledger(sheet).labels().answered.items()}


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def edit(path, change):
    save(change(as_typed(path)), path)


@pytest.mark.parametrize("options", [(), ("--id", "id")])
@pytest.mark.parametrize("other", ["u.csv", "elsewhere/t.csv"])
def test_a_batch_is_left_for_its_own_table(suggest, other, options):
    suggest(*options)
    typed = fill_in()
    Path("elsewhere").mkdir()
    save(customers(n=60, labelled=0, seed=1)[0].rename(columns={"label": "y"}).assign(id=range(1, 61)), other)
    status, said = suggest(*options, table=other)
    assert status == 1 and "are for t.csv" in said
    assert suggest(*options)[0] == 0 and answered() == typed


def test_another_tables_batch_is_known_even_without_its_tokens(suggest):
    suggest()
    fill_in()
    edit("next.csv", lambda batch: batch.drop(columns="alauc_key"))
    save(
        customers(n=60, labelled=0, seed=1)[0].rename(columns={"label": "y"}).assign(id=range(1, 61)), "u.csv"
    )
    assert "another table" in suggest("--id", "id", table="u.csv")[1]


def test_a_new_export_under_the_old_name_does_not_inherit_by_id(suggest):
    suggest()
    typed = fill_in()
    suggest()
    save(FRAME.assign(**customers(n=60, seed=1)[0][["spend", "visits", "city", "since"]]))
    status, said = suggest()
    assert status == 1 and "other cells" in said
    assert "18 labelled" in suggest("--id", "id")[1] and len(answered()) == len(typed)


def fifteen_digits(ids):
    return ids.str[:15] + "0"


@pytest.mark.parametrize("damaged", [["next.csv"], ["t.csv"], ["next.csv", "t.csv"]])
@pytest.mark.parametrize(
    "ids, damage",
    [
        (LONG_IDS, fifteen_digits),
        (LONG_IDS, lambda ids: "4.00012E+15"),
        (
            [f"{m}{d}" for m in ("SEPT", "MARCH", "OCT") for d in range(1, 21)],
            lambda ids: ids.str.replace(r"(...)\D*(\d+)", r"\2-\1", regex=True),
        ),
        ([f"{i:05}" for i in range(60)], lambda ids: ids.astype(int)),
    ],
)
def test_ids_that_a_spreadsheet_rewrites(suggest, ids, damage, damaged):
    save(FRAME.assign(id=ids))
    suggest("--id", "id")
    typed = fill_in()
    for path in damaged:
        edit(path, lambda table: table.assign(id=damage(table["id"]))[::-1])
    assert suggest("--id", "id")[0] == 0
    edit(ANSWERS, lambda kept: kept.assign(key="spoilt"))
    assert answered() == typed


def test_long_ids_cut_short_in_a_batch_with_no_tokens(suggest):
    save(FRAME.assign(id=LONG_IDS))
    suggest("--id", "id", "-n", 30)
    typed = fill_in()
    edit("next.csv", lambda batch: batch.assign(id=fifteen_digits(batch["id"])).drop(columns="alauc_key"))
    assert suggest("--id", "id")[0] == 0 and answered() == typed


def dates_as(pattern):
    return lambda table: table.assign(since=table["since"].dt.strftime(pattern))


CHANGES = {
    "a gap among numbers": lambda table: pd.concat(
        [table, table[-1:].assign(visits="n/a", spend=1, id=99)[table.columns]]
    ),
    "day first": dates_as("%d/%m/%Y"),
    "month first": dates_as("%m/%d/%y"),
    "month names": dates_as("%b %d, %Y 00:00"),
    "a format that we do not know": dates_as("%A of week %W, %Y"),
    "a new column": lambda table: table.assign(extra=np.arange(60) % 7),
    "a column less": lambda table: table.drop(columns="visits"),
    "a column renamed": lambda table: table.rename(columns={"city": "town"}),
    "columns reordered": lambda table: table[table.columns[::-1]],
    "more decimals": lambda table: table.assign(spend=table["spend"].map("{:.4f}".format)),
    "accounts": lambda table: table.assign(visits=[f"({-v})" if v < 0 else v for v in table["visits"]]),
    "numbered afresh": lambda table: table[::-1].assign(id=range(1, 61)),
}


@pytest.mark.parametrize("table", [FRAME, PLAIN], ids=["id", "no id"])
@pytest.mark.parametrize("change", CHANGES)
def test_kept_answers_and_a_filled_batch_outlast_a_change_to_the_table(suggest, table, change):
    save(table)
    suggest()
    typed = fill_in()
    suggest()
    typed |= fill_in()
    save(CHANGES[change](table).sample(frac=1, random_state=0))
    status, said = suggest()
    assert status == 0 and answered() == typed, said


def test_the_answer_of_a_deleted_row_goes_to_no_row_like_it(suggest):
    save(PLAIN)
    suggest()
    typed = fill_in()
    suggest()
    gone = PLAIN["spend"] == next(iter(typed))
    save(PLAIN.assign(spend=PLAIN["spend"] + gone / 100))
    assert "1 answers" in suggest()[1] and answered() == dict(list(typed.items())[1:])
    save(PLAIN)
    assert answered() == typed


def test_the_answers_file_says_which_row_each_answer_is_about(suggest):
    save(PLAIN)
    suggest()
    typed = fill_in()
    suggest()
    kept = as_typed(ANSWERS)
    assert [float(json.loads(row)["spend"]) for row in kept["alauc_row"]] == list(typed)


def test_order_and_rounds_outlast_sorting(suggest):
    suggest()
    first = fill_in()
    suggest()
    second = fill_in(["yes", "skip"])
    suggest()
    session = Session("t.csv", "y", sampler="random")
    clicked = session.row
    session.answer("no")
    edit(ANSWERS, lambda kept: kept.sort_values("answer"))
    labels = Ledger(session.sheet).labels()
    assert labels.rounds.tolist() == [0] * 10 + [1] * 8 + [2] * 4 + [3]
    assert FRAME["spend"][labels.order[10:]].tolist() == [*first, *list(second)[::2], FRAME["spend"][clicked]]


def test_a_batch_for_another_label_column_is_left(suggest):
    save(FRAME.assign(z=""))
    suggest()
    typed, before = fill_in(), files()
    status, said = suggest("--label", "z")
    assert status == 1 and "column 'y' of t.csv" in said and files() == before
    assert suggest()[0] == 0 and answered() == typed


def test_labels_typed_in_a_new_column_are_copied_and_an_untouched_batch_is_not(suggest):
    suggest()
    suggest()
    assert not Path("next.round1.csv").exists()
    fill_in(column="mine")
    before = files()
    assert "under 'mine'" in suggest()[1] and files()["next.round1.csv"] == before["next.csv"]


def test_what_is_saved_or_clicked_during_a_run_is_kept(suggest, monkeypatch):
    suggest()
    session, typed, batch = Session("t.csv", "y", sampler="random"), {}, rounds.ResultTables.batch
    session.row = 59 if "60" not in as_typed("next.csv")["id"].tolist() else 58

    def meanwhile(tables, n):
        typed.update(fill_in() | {FRAME["spend"][session.row]: "no"})
        session.answer("no")
        return batch(tables, n)

    monkeypatch.setattr(rounds.ResultTables, "batch", meanwhile)
    assert suggest()[0] == 0 and answered() == typed and len(typed) == 9
    assert (as_typed("next.round1.csv")["y"] != "").all()


def test_notes_and_corrections_in_the_answers_file_stay(suggest):
    suggest()
    typed = fill_in(["yes"])
    suggest()
    kept = as_typed(ANSWERS).assign(why="ask Zoë; =1+1", answer=["no", ""] + ["yes"] * 6)
    save(kept, ANSWERS, sep=";", encoding="utf-8-sig")
    by_hand = Path(ANSWERS).read_bytes()
    typed |= {list(typed)[0]: "no"}
    del typed[list(typed)[1]]
    typed |= fill_in()
    assert suggest()[0] == 0 and answered() == typed
    assert as_typed(ANSWERS, sep=";")["why"].tolist() == ["ask Zoë; =1+1"] * 8 + [""] * 8
    assert Path("t.y.answers.copy1.csv").read_bytes() == by_hand


def test_a_corrected_ranking_is_copied(suggest):
    suggest("--ranked", "ranked.csv")
    edit("ranked.csv", lambda ranked: ranked.replace({"y": {"yes": "no"}}))
    before = files()
    assert "ranked.copy1.csv" in suggest("--ranked", "ranked.csv")[1]
    assert files()["ranked.copy1.csv"] == before["ranked.csv"]


def test_a_class_called_total_is_no_row_of_totals(suggest):
    save(PLAIN.assign(y="", blank=""))
    suggest()
    typed = fill_in(["partial"] * 7 + ["total"])
    assert suggest()[0] == suggest()[0] == 0 and answered() == typed


def test_a_unique_customer_no_is_the_key(suggest):
    save(PLAIN.assign(customer_no=np.arange(60) * 37 + 1000))
    suggest()
    typed = fill_in()
    suggest()
    edit("t.csv", lambda table: table.assign(extra=1, visits=0))
    assert answered() == typed and set(as_typed(ANSWERS)["key_column"]) == {"customer_no"}


@pytest.mark.parametrize("table", [FRAME, PLAIN], ids=["id", "no id"])
def test_a_renamed_table_finds_its_answers_and_a_copy_is_told_of_them(suggest, table):
    save(table)
    suggest()
    typed = fill_in()
    suggest()
    typed |= fill_in()
    Path("t.csv").rename("final.csv")
    assert ANSWERS in suggest(table="final.csv")[1] and answered("final.csv") == typed
    shutil.copy("final.csv", "copy.csv")
    assert f"Left out: the 16 answers in {ANSWERS}" in suggest(table="copy.csv")[1]


def test_naming_the_sheet_finds_its_answers_and_no_other_sheets(suggest):
    with pd.ExcelWriter("t.xlsx") as book:
        FRAME.to_excel(book, sheet_name="May", index=False)
        FRAME[:50].assign(spend=FRAME["spend"] + 1).to_excel(book, sheet_name="June", index=False)
    suggest(table="t.xlsx")
    typed = fill_in()
    suggest(table="t.xlsx")
    assert answered("t.xlsx", sheet="May") == typed and answered("t.xlsx", sheet="June") == {}
    assert suggest("--sheet", "May", table="t.xlsx")[0] == 0 and answered("t.xlsx", sheet="May") == typed


def test_the_positive_class_stays_until_an_option_changes_it(suggest):
    save(FRAME.assign(y=""))
    suggest("-n", 5)
    fill_in(["oak"] * 3 + ["ash"] * 2)
    assert "positive class is 'ash'" in suggest("-n", 5)[1]
    fill_in(["ash"])
    assert "positive class is 'ash'" in suggest()[1]
    edit(ANSWERS, lambda kept: kept.sort_values("answer"))
    assert "positive class is 'ash'" in suggest()[1]
    suggest("--positive", "oak")
    assert "positive class is 'oak'" in suggest()[1] and alauc.rank("t.csv", "y").attrs["classes"][1] == "oak"


def test_classes_are_recorded_before_any_answer_and_others_refused_by_name(suggest):
    save(FRAME.assign(y=""))
    suggest("--classes", "oak", "ash", "elm")
    fill_in(["oak", "ash", "elm", "fir"])
    assert "'fir' (on line 5 of next.csv and 1 more)" in suggest()[1]
    fill_in(["oak", "ash", "elm"])
    assert suggest()[0] == 0 and "alauc_class" in as_typed("next.csv")


@pytest.mark.parametrize("own, typed", [(["yes", "no"], ["maybe", "no"]), ([0, 1], ["yes", "no"])])
def test_a_third_class_needs_an_option(suggest, own, typed):
    save(FRAME.assign(y=own * 3 + [""] * 54))
    suggest()
    fill_in(typed)
    status, said = suggest()
    assert status == 1 and all(word in said for word in ("'skip'", "--positive", "--classes", "next.csv"))


def test_one_class_against_the_rest_is_recorded(suggest):
    save(FRAME.assign(y=["yes", "no", "maybe"] * 4 + [""] * 48))
    assert "'maybe' (on line 4 of t.csv" in suggest()[1]
    assert suggest("--positive", "yes")[0] == 0 and "8 'not yes', 4 'yes'" in suggest()[1]


@pytest.mark.parametrize("mark", ["NA", "?", "nan", "-1", "unknown"])
def test_marks_for_a_gap_are_unlabelled(suggest, mark):
    save(FRAME.assign(y=[0, 1] * 5 + [mark] * 50))
    said = suggest()[1]
    assert (
        "10 labelled" in said
        and f"unlabelled: 50 {mark!r}" in said
        and set(as_typed("next.csv")["y"]) == {""}
    )
    typed = fill_in(["0", "1"])
    assert suggest()[0] == 0 and answered() == typed
    assert "60 labelled" in alauc.rank(as_typed("t.csv"), "y", classes=[0, 1, mark]).attrs["summary"]


@pytest.mark.parametrize("pair", [["-1", "1"], ["none", "severe"]])
def test_such_a_mark_may_be_one_of_two_classes(suggest, pair):
    save(FRAME.assign(y=pair * 5 + [""] * 50))
    assert "10 labelled" in suggest()[1]


def test_labels_that_are_lists_get_a_message(suggest):
    FRAME.assign(y=[["a", "b"]] * 10 + [None] * 50).to_parquet("t.parquet")
    status, said = suggest(table="t.parquet")
    assert status == 1 and "'y' holds lists or binary" in said


def test_a_ranking_waits_for_two_classes_and_the_batch_does_not(suggest):
    save(FRAME.assign(y=""))
    status, said = suggest("--ranked", "ranked.csv")
    assert status == 0 and "must wait" in said and len(as_typed("next.csv")) == 8


def test_an_id_repeated_between_rounds_is_named_and_the_labels_are_taken(suggest):
    suggest()
    typed = fill_in()
    twin = FRAME[FRAME["spend"].isin(list(typed))][:1].assign(spend=1.5)
    save(pd.concat([twin, FRAME]))
    assert f"'id' repeats '{twin['id'].item()}'" in suggest()[1] and answered() == typed


@pytest.mark.parametrize("table", [FRAME, PLAIN], ids=["id", "no id"])
@pytest.mark.parametrize("column", ["alauc_rank", "alauc_key", "city"])
def test_a_column_deleted_from_the_batch(suggest, table, column):
    save(table)
    suggest()
    typed = fill_in()
    edit("next.csv", lambda batch: batch.drop(columns=column))
    assert suggest()[0] == 0 and answered() == typed


@pytest.mark.parametrize("table", [FRAME, PLAIN], ids=["id", "no id"])
def test_a_batch_sorted_without_our_columns(suggest, table):
    save(table)
    suggest()
    typed = fill_in()
    edit("next.csv", lambda batch: batch.assign(alauc_key=batch["alauc_key"][::-1].to_numpy()))
    assert suggest()[0] == 0 and answered() == typed


def test_a_batch_that_is_still_open_in_excel(suggest, monkeypatch):
    suggest()
    typed, before, replace = fill_in(), files(), os.replace

    def locked(*paths):
        if "next.csv" in [Path(path).name for path in paths]:
            raise PermissionError(13, "Permission denied")
        replace(*paths)

    monkeypatch.setattr(os, "replace", locked)
    for _ in range(2):
        status, said = suggest()
        assert status == 1 and "Close next.csv" in said
    assert (
        files().keys() == before.keys() and files()["next.csv"] == before["next.csv"] and answered() == typed
    )


def test_answers_that_are_left_out_are_named(suggest):
    save(FRAME.assign(y=TRUTH[:40]))
    Session("t.csv", "y", sampler="random").answer("no")
    Session("t.csv", "y", "mine.csv", sampler="random").answer("no")
    result = alauc.compare("t.csv", "y", ["closest"], folds=3, repeats=1, n_queries=2, n_jobs=1)
    assert f"Left out: the 1 answers in {ANSWERS}" in " ".join(result.notes)
    assert "41 labelled" in (said := suggest()[1]) and "Left out: the 1 answers in mine.csv" in said


@pytest.mark.parametrize("case", ["id", "no-id", "workbook", "cyrillic"])
def test_the_files_of_release_0_1_0_open_whole(suggest, case):
    shutil.copytree(Path(__file__).with_name("release_0_1_0") / case, ".", dirs_exist_ok=True)
    before, expected = files(), pd.read_csv("expected.csv", index_col="line")["y"]
    batch = "next.xlsx" if case == "workbook" else "next.csv"
    for _ in range(2):
        status, said = suggest("-o", batch)
        ranked = alauc.rank("t.csv", "y", learner=alauc.NaiveBayes())
        assert status == 0 and ranked["y"].dropna().sort_index()[8:].to_dict() == expected.to_dict(), said
    assert files()["t.y.answers.copy1.csv"] == before[ANSWERS]


def test_labels_that_release_0_1_0_garbled(suggest):
    russian = FRAME.assign(city="Посылка пришла поздно").replace({"y": {"yes": "да", "no": "нет"}})
    save(russian, encoding="cp1251")
    Path(ANSWERS).write_text("key_column,key,answer,drawn_at_random,alauc_format\nid,20,äà,,1\n", "utf-8-sig")
    assert "positive class is 'да'" in suggest()[1] and answered() == {FRAME["spend"][19]: "да"}


def test_the_tokens_of_format_2_do_not_change():
    table = pd.DataFrame({"id": ["a7", "a7", "b"], "size": [1.5, 1.5, 2], "y": ["yes", "no", None]})
    tokens = Ledger(Sheet(table, "y", Reading())).keys.tokens([0, 1, 2]).tolist()
    assert tokens == ["k24cf74031038e3e960a266c5-2", "k24cf74031038e3e960a266c5", "k67ca1b749ac16f65ba2b38ef"]


WORKER = """
import sys, time
from pathlib import Path
import pandas as pd
import alauc
from alauc.cli.main import main
from alauc.labelling.session import Session

me = int(sys.argv[1])
session = Session("t.csv", "y", sampler="random", learner=alauc.NaiveBayes())
Path(f"ready{me}").touch()
while len(list(Path().glob("ready*"))) < 4:
    time.sleep(0.01)
for row in range(10 + me, 58, 4):
    if me < 2:
        session.row = row
        session.answer("yes" if row % 3 else "no")
    else:
        Path(f"in{me}.csv").write_text(f"id,y\\n{row + 1},{'yes' if row % 3 else 'no'}\\n")
        line = f"suggest t.csv --label y -n 1 --sampler random --learner naive-bayes --labels in{me}.csv"
        assert main(line.split()) == 0
"""


def test_two_labellers_and_two_commands_at_once(suggest):
    workers = [subprocess.Popen([sys.executable, "-c", WORKER, str(me)]) for me in range(4)]
    assert [worker.wait() for worker in workers] == [0] * 4
    assert answered() == {FRAME["spend"][row]: "yes" if row % 3 else "no" for row in range(10, 58)}


@pytest.mark.parametrize("options", [("--id", "id"), ("--ignore", "id")], ids=["id", "no id"])
def test_every_file_goes_through_libreoffice(suggest, tmp_path, options):
    office = program("soffice")
    table = FRAME.assign(id=LONG_IDS) if "--id" in options else FRAME.assign(id="007")
    save(table.assign(since=FRAME["since"].dt.strftime("%m/%d/%Y"), visits=FRAME["visits"] / 7))
    suggest(*options)
    typed = fill_in()
    suggest(*options)
    typed |= fill_in()
    names, before = ["t", "next", "t.y.answers"], files()
    convert = [
        office,
        f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}",
        "--headless",
        "--convert-to",
    ]
    utf8 = "Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true"  # and detect dates, as Excel does
    subprocess.run([*convert, "xlsx", f"--infilter={utf8}", *(f"{n}.csv" for n in names)], check=True)
    subprocess.run([*convert, f"csv:{utf8}", *(f"{n}.xlsx" for n in names)], check=True)
    assert Path("t.csv").read_bytes() != before["t.csv"] and not as_typed("t.csv")["id"].is_unique
    status, said = suggest(*options)
    assert status == 0 and answered() == typed, said


def free_row(typed):
    return FRAME[10:].query("spend not in @typed").iloc[0]


def test_a_line_added_to_the_batch_needs_only_its_id(suggest):
    suggest()
    row = free_row(typed := fill_in())
    edit("next.csv", lambda batch: pd.concat([batch, pd.DataFrame([{"id": row["id"], "y": "no"}])]))
    assert suggest()[0] == 0 and answered() == typed | {row["spend"]: "no"}


def test_a_line_of_the_batch_whose_id_was_typed_over_is_refused(suggest):
    suggest()
    row = free_row(fill_in())
    edit("next.csv", lambda batch: pd.concat([batch, batch[-1:].assign(id=row["id"])]))
    status, said = suggest()
    assert status == 1 and "line 10 of next.csv" in said and "of another row" in said


@pytest.mark.parametrize("table", [FRAME, PLAIN], ids=["id", "no id"])
def test_an_answer_goes_with_its_key_if_the_columns_beyond_were_not_sorted(suggest, table):
    save(table)
    suggest()
    typed = fill_in()
    suggest()
    edit(ANSWERS, lambda kept: kept.assign(**{name: kept[name][::-1].tolist() for name in ("key", "answer")}))
    assert answered() == typed and "Left out" not in suggest()[1] and answered() == typed


def test_an_answer_copied_to_another_key(suggest):
    suggest()
    row = free_row(typed := fill_in())
    suggest()
    edit(ANSWERS, lambda kept: pd.concat([kept, kept[:1].assign(key=row["id"], answer="no")]))
    assert suggest()[0] == 0 and answered() == typed | {row["spend"]: "no"}


def test_a_batch_saved_in_the_tables_code_page(suggest):
    save(PLAIN.drop(columns="city").replace({"y": {"no": "prastąs"}}), encoding="cp1257")
    suggest("--encoding", "cp1257")
    typed = fill_in(["yes", "prastąs"])
    save(as_typed("next.csv"), "next.csv", encoding="cp1257")
    assert suggest("--encoding", "cp1257")[0] == 0 and answered(encoding="cp1257") == typed
    typed |= fill_in(["yes", "prastąs"])  # and one in UTF-8
    assert suggest("--encoding", "cp1257")[0] == 0 and answered(encoding="cp1257") == typed


def test_a_batch_saved_as_a_workbook_is_named(suggest):
    suggest()
    os.utime("next.csv", (0, 0))
    as_typed("next.csv").assign(y="no").to_excel("next.xlsx", index=False)
    assert "--labels next.xlsx" in suggest()[1]
    assert "(8 new)" in (said := suggest("--labels", "next.xlsx")[1]) and "not read" not in said


def test_the_answers_of_a_renamed_label_column_are_named(suggest):
    suggest()
    fill_in()
    suggest()
    save(FRAME.rename(columns={"y": "verdict"}))
    assert f"Left out: the 8 answers in {ANSWERS}, for a column 'y'" in suggest("--label", "verdict")[1]


def test_the_stray_label_is_blamed_even_if_it_is_the_commonest(suggest):
    save(FRAME.assign(y=["TBD"] * 50 + ["yes", "no"] * 5))
    assert "The label 'TBD'" in suggest()[1]


def test_three_classes_in_an_answers_file_of_format_1_stand(tmp_path):
    table = pd.DataFrame({"id": [f"c{i}" for i in range(20)], "x": [i % 7 / 3 for i in range(20)], "y": None})
    table.to_csv(tmp_path / "t.csv", index=False)
    given = ["cat", "dog", "bird"] * 3
    lines = [f"id,c{i},{label},,1" for i, label in enumerate(given)]
    header = "key_column,key,answer,drawn_at_random,alauc_format"
    (tmp_path / "t.y.answers.csv").write_text("\n".join([header, *lines]))
    assert alauc.rank(tmp_path / "t.csv", "y").sort_index()["y"][:9].tolist() == given
    with pytest.raises(ValueError, match="'maybe'.*not one of the classes"):
        alauc.rank(tmp_path / "t.csv", "y", answers=table[12:13].assign(y="maybe"))
