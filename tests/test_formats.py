"""Each format gives the cells that its writer meant, or a message that names the cause."""

import gzip
import io
import sys
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from messy import customers
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape
from pyarrow import parquet

import alauc
from alauc.cli.main import main
from alauc.files import delimited, readers, table
from alauc.files.readers import read_table
from alauc.files.writers import write_table


@pytest.fixture
def read(tmp_path):
    def read(name, content, label="y", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, label, **options)

    return read


def unquoted(texts, delimiter):
    return "".join(delimiter.join(row) + "\n" for row in [("n", "t", "y"), *(("1", t, "no") for t in texts)])


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize(
    "odd",
    [{3: '"so it began', 9: 'a 13"'}, {0: '"Fine" she said'}, {70: '"open'}, {1: '"a', 75: 'b"', 77: '"c"'}],
)
def test_stray_quotes_are_text_when_every_line_is_a_whole_row(odd, delimiter, read):
    texts = [odd.get(i, f"note {i}") for i in range(80)]
    found = read("a.txt", unquoted(texts, delimiter))
    assert found.cells["t"].tolist() == texts and "stray quotes" in found.notes[0]


def test_quotes_that_were_meant_still_quote(read):
    assert read("a.tsv", 't\ty\n"a ""b"""\tno\n"c\nd"\tno\n').cells["t"].tolist() == ['a "b"', "c\nd"]
    doubtful = read("a.csv", 't,y\n"Dear Ann,\nthanks",no\nlate,no\n')
    assert doubtful.cells["t"].tolist() == ["Dear Ann,\nthanks", "late"] and "Line 3" in doubtful.notes[0]


def test_a_single_column_with_a_cell_of_several_lines_gets_a_note(read):
    assert "Line 3" in read("a.csv", 't\n"open\nshut 5"\nlast\n').notes[0]


def test_the_fast_path_reads_what_the_careful_one_does(read, monkeypatch):
    rng = np.random.default_rng(0)
    cells = ["", "", " ", "a", "é", "NA", '""', '"a,b"', '"a""b"', '5"', "\\", "\0", '"a"b', '"a\nb"', "\xa0"]

    def outcome(text):
        try:
            return read("a.csv", text).cells.to_dict("split")
        except ValueError as error:
            return str(error)

    texts = []
    for _ in range(150):
        rows = [",".join(rng.choice(cells, 2)) if rng.random() < 0.8 else "" for _ in range(5)]
        end = ["\n", "\r\n", "\r", "\r\r\n"][rng.integers(4)]
        texts.append(end.join(["t,y", *rows]) + end * rng.integers(3))
    fast = list(map(outcome, texts))
    monkeypatch.setattr(delimited._File, "_by_arrow", lambda *_: None)
    assert fast == list(map(outcome, texts)) and sum(isinstance(found, dict) for found in fast) > 75


@pytest.mark.parametrize("cell", ["a", '"a, b"', '"a\nb"'])
def test_one_row_too_many_is_refused_before_the_rows_are_read(cell, read, monkeypatch):
    monkeypatch.setattr(table, "MAX_ROWS", 100)
    assert len(read("a.csv", "t,y\n" + f"{cell},no\n\n" * 100).cells) == 100
    monkeypatch.setattr(delimited, "_columns", None)
    with pytest.raises(ValueError, match="limit of 100 rows"):
        read("a.csv", "t,y\n" + f"{cell},no\n" * 101)


@pytest.mark.parametrize("text", ["word " * 30_000, "line\n" * 30_000], ids=["one line", "many"])
def test_a_very_long_cell(text, read):
    assert read("a.csv", f't,y\n"{text}",no\nshort,yes\n').cells["t"].tolist() == [text, "short"]


def test_rows_under_a_heading_may_lack_the_last_columns(read):
    found = read("a.csv", "n,t,y\n1,a,no\nnot yet screened\n2,b\n3,c\n")
    assert found.cells.to_numpy().tolist() == [["1", "a", "no"], ["2", "b", ""], ["3", "c", ""]]
    assert "line 3, a heading" in found.notes[0]


@pytest.mark.parametrize(
    "text, n_rows",
    [
        ("t,n,y\na,1,no\nb,2,no\nTotal:,3,\n", 2),
        ("y,t,n\nno,a,1\nno,b,2\ntotal,,3\n", 3),
        ("t,n,y\na,1,no\nb,2,no\nsum,,yes\n", 3),
        ("id,t,y\na,mean,no\nb,mode,no\nc,sum,\n", 3),
    ],
)
def test_only_a_row_of_totals_is_left_out(text, n_rows, read):
    assert len(read("a.csv", text).cells) == n_rows


def test_json_lines(read):
    found = read(
        "a.jsonl",
        '{"id": 12345678901234567891, "by": {"name": "Zo\\u00eb\u2028"}, "v": [1, 2.50], "y": true}\r\n\n'
        '{"id": null, "tags": ["a", "b"], "cut": "\\ud83d"}\n',
    )
    assert found.cells.to_dict("index") == {
        1: {"id": "12345678901234567891", "by.name": "Zoë\u2028", "v": "[1, 2.50]", "y": "true"}
        | {"tags": "", "cut": ""},
        3: {"id": "", "by.name": "", "v": "", "y": "", "tags": "a; b", "cut": "?"},
    }


@pytest.mark.parametrize(
    "name, end, gap", [("a.ris", "\n", "  "), ("a.txt", "\r\n", "  "), ("a.ris", "\r", " ")]
)
def test_ris_keeps_every_record_and_every_line(name, end, gap, read):
    lines = ["Provider: a library", "", "TY - JOUR", "AU - Lee, A.", "AU - Roy, B.", "AB - One", "AB - two"]
    lines += [
        "three",
        "ZZ\xa0\xa0–\xa0own",
        "ER -",
        "",
        "TY - BOOK",
        "TI - No end",
        "TY - JOUR",
        "TI - Nor here",
    ]
    cells = read(name, end.join(lines).replace(" -", gap + "-")).cells
    assert cells.index.tolist() == [3, 12, 14] and cells["title"].tolist() == ["", "No end", "Nor here"]
    assert cells.loc[3, ["authors", "abstract", "ZZ"]].tolist() == [
        "Lee, A.; Roy, B.",
        "One two three",
        "own",
    ]


FAULTY = {
    "a.bib": ("% refs\n@article{lee,\n title={A, b},\n}\n", "This is BibTeX"),
    "a.nbib": ("PMID- 12\nTI  - A, b\n", "MEDLINE"),
    "a.enw": ("%0 Journal Article\n%T A\n", "EndNote"),
    "savedrecs.txt": ("FN Some database\nVR 1.0\nPT J\n", "Web of Science"),
    "page.csv": ("<!DOCTYPE html>\n<p>Sign in</p>", "XML or HTML"),
    "book.csv": (b"PK\x03\x04\x14\x00\x00\x00", "ZIP archive"),
    "a.pdf": (b"%PDF-1.7\n\xe2\xe3", "This is PDF"),
    "a.yaml": ("- t: a\n  y: no\n", "does not know this format"),
    "a.md": ("# A\n\nOne, two\nThree, four, five\nsix\n", "does not know this format"),
    "a.bin": (bytes(range(256)) * 4, "not text"),
    "a.csv.gz": (gzip.compress(b"t,y\n" * 99)[:-9], "not a whole gzip file"),
    "a.jsonl": ('{"y": 1}\n{"y": \n', "Line 2 is not valid JSON"),
    "b.jsonl": ('{"y": 1}\n7\n', "Line 2 is not a JSON object"),
    "a.ris": ("TY  - JOUR\nER  - \nTI  - A\nER  - \n", "line 3 does not start with 'TY"),
    "a.arff": ("@relation r\n@attribute bag relational\n@end bag\n@data\n", "bag is relational"),
}


@pytest.mark.parametrize("name", FAULTY)
def test_another_format_or_a_broken_file_is_named(name, read):
    content, message = FAULTY[name]
    with pytest.raises(ValueError, match=message):
        read(name, content)


def test_gzip_is_held_to_the_limit_once_unpacked(read, monkeypatch):
    monkeypatch.setattr(readers, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="past the limit"):
        read("a.csv.gz", gzip.compress(b"t,y\n" * 1000))


@pytest.mark.parametrize(
    "rows",
    [
        "1,'5% a',no\n2,b,yes",
        "1\t'5% a'\tno % sure\n2 b yes",
        "1, '5% a', no, {2.5}\n2,b,yes,{1}",
        "{0 1,1 '5% a'}, {3}\n{0\t2, 1 b, 2 yes} % last",
    ],
)
def test_arff_as_weka_reads_it(rows, read):
    header = (
        "@relation\tr % c\n@attribute\tn\treal % c\n@attribute t string % c\n@attribute y{no yes} % a, {b}\n"
    )
    found = read("a.arff", f"{header}@data % c\n{rows}\n")
    assert found.cells.to_numpy().tolist() == [[1, "5% a", "no"], [2, "b", "yes"]]
    assert ("weights" in "".join(found.notes)) == ("{2.5}" in rows or "{3}" in rows)


@pytest.mark.parametrize(
    "pattern, typed",
    [("dd/MM/yyyy", "01/02/2024"), ("MM/dd/yy", "02/01/24"), ("yyyyMMdd'T'HH", "20240201T00")],
)
def test_arff_dates_follow_their_declared_format(pattern, typed, read):
    found = read("a.arff", f'@relation r\n@attribute d date "{pattern}"\n@data\n{typed}\n?\n')
    assert found.cells["d"].iloc[0] == typed and found.values["d"].iloc[0] == pd.Timestamp("2024-02-01T00Z")


def test_parquet_keeps_long_integers_beside_a_gap_and_shows_binary_cells(tmp_path):
    long = [2**53 + 1, None, 2**62 + 1]
    columns = {"n": long, "blob": [b"\xff\x00", None, b"a"], "t": [b"a", b"b", None], "y": ["", "", ""]}
    parquet.write_table(pa.table(columns), tmp_path / "a.parquet")
    write_table(alauc.suggest(tmp_path / "a.parquet", "y").sort_index(), tmp_path / "next.csv")
    cells = read_table(tmp_path / "next.csv").cells
    assert cells["n"].tolist() == [str(n or "") for n in long]
    assert cells["blob"].tolist() == ["ff00", "", "61"] and cells["t"].tolist() == ["a", "b", ""]


def test_a_workbook_holds_cells_as_typed_or_says_so(tmp_path):
    cells = ["a\uffffb", "id_x0041_1", "bell\x07", "a\r\nb", date(1850, 3, 4), datetime(2024, 1, 2, 3)]
    assert write_table(pd.DataFrame({"t": cells}), tmp_path / "a.xlsx") == []

    with (tmp_path / "a.xlsx").open("rb") as file:
        stored = [cell.value for cell in load_workbook(file).active["A"][1:]]
    assert [*map(unescape, stored[:4]), *stored[4:]] == [*cells[:4], "1850-03-04", cells[5]]

    assert read_table(tmp_path / "a.xlsx").cells["t"].tolist()[1:4] == cells[1:4]

    (note,) = write_table(pd.DataFrame({"t": ["a" * 32_767, "😀" * 20_000]}), tmp_path / "a.xlsx")
    whole, cut = read_table(tmp_path / "a.xlsx").cells["t"]
    assert "were cut: 1" in note and whole == "a" * 32_767 and cut.endswith("too long for a spreadsheet]")


def test_output_that_cannot_hold_a_column_name_does_not_fail_the_command(tmp_path, monkeypatch):
    customers()[0].rename(columns={"visits": "liczba_wejść"}).to_csv(tmp_path / "a.csv", index=False)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    assert main(["suggest", str(tmp_path / "a.csv"), "--label", "label", "-o", str(tmp_path / "b.csv")]) == 0
    assert rb"liczba_wej\u015b\u0107" in sys.stdout.buffer.getvalue()


@pytest.mark.parametrize("name, pack", [("a.csv", gzip.compress), ("a.csv.gz", bytes)])
def test_gzip_is_known_by_its_content(name, pack, read):
    assert read(name, pack(b"t,y\nlate,yes\n")).cells["t"].tolist() == ["late"]


@pytest.mark.parametrize("text", ['{"data": [{"y": 1}, {"y": 0}]}', '{"t": {"0": "a"}, "y": {"0": 1}}'])
def test_a_table_inside_one_json_object_is_named_as_such(text, read):
    with pytest.raises(ValueError, match="whole table inside"):
        read("a.json", text)


def test_a_rule_of_dashes_is_named_when_left_out(read):
    assert read("a.csv", "t,y\n-,-\nlate,yes\n").notes == ["Left out line 2, a rule of dashes."]


def test_a_damaged_page_of_parquet_names_its_file(read):
    whole = customers()[0].to_parquet()
    with pytest.raises(ValueError, match="a.parquet: This cannot be read as Parquet"):
        read("a.parquet", whole[:10] + b"x" * 50 + whole[60:])
