"""Writes the folders beside this file. Run it with release 0.1.0 (commit 1c75143) on the path.

Each holds a table, its answers file after a round and three clicks, a half-filled batch, and
expected.csv: the line of the table that each label was meant for.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import alauc

rng = np.random.default_rng(1)
size = rng.permutation(np.arange(100, 400))[:40] / 4
table = pd.DataFrame(
    {
        "size": size,
        "town": rng.choice(["Köln", "Paris", "São Paulo"], 40),
        "seen": (pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, 40), "D")).astype(str),
        "y": np.where(np.arange(40) < 8, np.where(size > 60, "late", "timely"), ""),
    }
)
words = ["посылка", "пришла", "очень", "поздно", "спасибо", "магазин", "хороший", "товар", "заказ"]
russian = table.assign(town=[" ".join(rng.choice(words, 6)) for _ in size])
CASES = {
    "id": (table.assign(id=[f"{i:03}" for i in range(1, 41)]), "utf-8", "next.csv"),
    "no-id": (table, "utf-8", "next.csv"),
    "workbook": (table, "utf-8", "next.xlsx"),
    "cyrillic": (russian, "cp1251", "next.csv"),
}

for name, (cells, encoding, batch_name) in CASES.items():
    folder, rows = Path(__file__).with_name(name), []
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    cells.to_csv(folder / "t.csv", index=False, encoding=encoding)
    path, is_csv = folder / batch_name, batch_name.endswith(".csv")
    for n_filled in 6, 3:
        command = f"-m alauc suggest t.csv --label y -n 6 --sampler closest -o {batch_name}"
        subprocess.run([sys.executable, *command.split()], cwd=folder, check=True)
        batch = (pd.read_csv if is_csv else pd.read_excel)(path, dtype=str).fillna("")
        sizes = batch["size"][:n_filled].astype(float)
        batch.loc[: n_filled - 1, "y"] = np.where(sizes > 60, "late", "timely")
        (batch.to_csv if is_csv else batch.to_excel)(path, index=False)
        rows += [size.tolist().index(value) for value in sizes]
    session = alauc.Labeller(folder / "t.csv", "y", sampler="random").session
    for _ in range(3):
        rows.append(session.row)
        session.answer("late" if size[session.row] > 60 else "timely")
    rows = sorted(set(rows))
    expected = pd.DataFrame({"line": np.array(rows) + 2, "y": np.where(size[rows] > 60, "late", "timely")})
    expected.to_csv(folder / "expected.csv", index=False)
    next(folder.glob("next.round1.*")).unlink()
