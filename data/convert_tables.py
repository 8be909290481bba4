"""Write data/tables. Needs Rscript with modeldata, AER and carData, and the data folder of PyPI's ISLP.

python data/convert_tables.py ISLP/data
"""

import io
import subprocess
import sys
from pathlib import Path

import pandas as pd

MOST_ROWS = 4_000
# Our name: the package, its name there, the rows that are positive, and the columns left out.
TABLES = {
    "attrition": ("modeldata", "attrition", "Attrition == 'Yes'", ["Attrition"]),
    "caravan": ("ISLP", "Caravan", "Purchase == 'Yes'", ["Purchase"]),
    "cells": ("modeldata", "cells", "`class` == 'WS'", ["class", "case"]),
    "churn": ("modeldata", "mlc_churn", "churn == 'yes'", ["churn"]),
    "colleges": ("ISLP", "College", "Private == 'No'", ["Private"]),
    "credit": ("modeldata", "credit_data", "Status == 'bad'", ["Status"]),
    "default": ("ISLP", "Default", "default == 'Yes'", ["default"]),
    "hospital": ("AER", "NMES1988", "hospital > 0", ["hospital"]),
    "juice": ("ISLP", "OJ", "Purchase == 'MM'", ["Purchase"]),
    "lending": ("modeldata", "lending_club", "Class == 'bad'", ["Class"]),
    "mortgages": ("AER", "HMDA", "deny == 'yes'", ["deny"]),
    "plebiscite": ("carData", "Chile", "vote == 'Y'", ["vote"]),
    "smoking": ("AER", "SmokeBan", "smoker == 'yes'", ["smoker"]),
    "titanic": ("carData", "TitanicSurvival", "survived == 'yes'", ["survived"]),
    "uninsured": ("AER", "HealthInsurance", "insurance == 'no'", ["insurance"]),
}


def read(package: str, name: str) -> pd.DataFrame:
    if package == "ISLP":
        return pd.read_csv(Path(sys.argv[1], f"{name}.csv"))
    script = f"data({name}, package='{package}'); write.csv({name}, row.names=FALSE, na='')"
    return pd.read_csv(io.BytesIO(subprocess.check_output(["Rscript", "-e", script])))


for ours, (package, name, positive, left_out) in TABLES.items():
    table = read(package, name)
    if ours == "plebiscite":
        table = table.dropna(subset="vote")
    labels = table.eval(positive).map({True: "yes", False: "no"})
    table = table.drop(columns=left_out).assign(**{"class": labels})
    table = table.sample(min(len(table), MOST_ROWS), random_state=0)
    path = Path(__file__).with_name("tables") / f"{ours}.csv.gz"
    table.to_csv(path, index=False, float_format="%.6g", compression={"method": "gzip", "mtime": 0})
    print(ours, table.shape, f"{(table['class'] == 'yes').mean():.0%}")
