"""Telling a file's format from how it begins, since exports are often just named .txt."""

import re

READABLE = "CSV, TSV, XLSX, XLS, ODS, Parquet, ARFF, JSON Lines or RIS"
_BINARY = {
    "a ZIP archive, or a workbook or document under another name": rb"PK\x03\x04",
    "an Office document under another name": rb"\xd0\xcf\x11\xe0",
    "Parquet under another name": rb"PAR1\x15",
    "a compressed file other than gzip": rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a",
    "PDF": rb"%PDF-",
    "an SQLite database": rb"SQLite format 3",
    "an Arrow (Feather) file": rb"ARROW1\0",
    "an SPSS file": rb"\$FL[23]@",
    "a Stata file": rb"<stata_dta>",
    "a NumPy array": rb"\x93NUMPY",
}
_TEXT = {
    "XML or HTML": rb"(?i)\s*<(\?xml|!doctype|html|xml|table)\b",
    "RTF": rb"\{\\rtf",
    "BibTeX": rb"(?:[^,;\t\n]*\n|%.*\n){0,30}@[A-Za-z]+ ?\{[^\n,]*,",
    "PubMed's MEDLINE format": rb"\s*PMID- *\d",
    "EndNote's tagged format": rb"\s*%0 \w",
    "Web of Science's tagged format": rb"FN .*\s+VR \d",
}


def refuse_other_formats(data: bytes, decoded: bool) -> None:
    for name, signature in (_TEXT if decoded else _BINARY).items():
        if re.match(signature, data[:10_000]):
            raise ValueError(f"This is {name}, a format that alauc does not read. Save it as {READABLE}.")


def text_format(data: bytes, suffix: str) -> str:
    """One of arff, json, ris and delimited."""
    start = data[:10_000]
    if suffix == ".arff" or re.match(rb"(?i)(?:\s|%[^\n]*\n)*@relation\s", start):
        return "arff"
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:', start):
        return "json"
    # A database may name itself above the first record. A quote or a tab there suggests a table's cell.
    if suffix == ".ris" or re.match(rb'(?:[^"\t\n]*\n){0,10}TY  ?- ', start):
        return "ris"
    return "delimited"
