"""What can go wrong with a table's CSV or LaTeX, as seen by pandas and by pdflatex."""

import re
import shutil
import subprocess
from itertools import chain

import numpy as np
import pandas as pd
from programs import program

NUMBER = re.compile(r"([+−-]?(?:∞|\d+(?:,\d{3})*(?:\.(\d+))?))(%?)")
DOCUMENT = r"""\documentclass[a4paper]{article}
\usepackage{array,booktabs,graphicx}
\begin{document}
%s
\end{document}
"""


def csv_faults(table, path):
    """Each number in the page's numeric cells must be a number in the same row of the CSV, in any order."""
    frame, found = pd.read_csv(path), []
    rows = table.select("tbody tr")
    if len(frame) != len(rows):
        return [f"{path.name} has {len(frame)} rows and the page {len(rows)}"]
    for text in map(str, chain(frame.columns, frame.select_dtypes(exclude="number").to_numpy().ravel())):
        if re.search(r"^'|\]\(|\*\*|\n|^[−+]\d[^a-z]*$", text):
            found.append(f"{path.name} holds {text!r}")
    for row, numbers in zip(rows, frame.select_dtypes("number").to_numpy(float), strict=True):
        shown = " ".join(cell.get_text(" ") for cell in row.select("td.number"))
        for digits, decimals, percent in NUMBER.findall(shown):
            value = float(digits.replace("−", "-").replace("∞", "inf").replace(",", ""))
            scaled = numbers * (100 if percent else 1)
            if not np.isclose(scaled, value, rtol=0, atol=0.5001 * 10 ** -len(decimals)).any():
                found.append(f"{path.name} lacks {digits}{percent} of {shown!r}")
    return found


def latex_faults(files, folder):
    """Compile the files in one A4 article, as `folder`/all.pdf."""
    for file in files:
        shutil.copy(file, folder / f"in-{file.name}")
    body = "\n".join(rf"\typeout{{FILE {file.name}}}\input{{in-{file.name}}}\clearpage" for file in files)
    (folder / "all.tex").write_text(DOCUMENT % body, "utf-8")
    for _ in range(2):  # repeated labels show on the second pass
        command = [program("pdflatex"), "-interaction=nonstopmode", "all.tex"]
        log = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace").stdout
    found, file = [], ""
    for line in log.splitlines():
        file = line if line.startswith("FILE") else file
        if re.search(r"^!|Overfull \\hbox|Float too large|multiply defined", line):
            found.append(f"{file}: {line}")
    return found
