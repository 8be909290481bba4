"""Small tables like those that users bring."""

import numpy as np
import pandas as pd

from alauc.cli.main import main


def customers(n=120, labelled=24, seed=0):
    """The table, labelled on its first rows, and every row's true label."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": [f"{2 * i + 1:03}" for i in range(n)],
            "spend": rng.lognormal(7, 1, n).round(2),
            "visits": rng.normal(0, 3, n).round(1),
            "city": rng.choice(["Köln", "Paris", "São Paulo"], n),
            "since": pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 700, n), "D"),
        }
    )
    truth = pd.Series(np.where(frame["visits"] + rng.normal(0, 1, n) > 0.5, "yes", "no"))
    return frame.assign(label=truth.where(frame.index < labelled)), truth


def as_typed(path, **options):
    return pd.read_csv(path, dtype=str, keep_default_na=False, **options)


def command(capsys, *arguments):
    """The exit status of `alauc`, and all that it printed."""
    status = main([str(argument) for argument in arguments])
    return status, "".join(capsys.readouterr())
