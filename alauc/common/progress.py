"""Progress bars, which appear only once a job has taken two seconds."""

import os
import sys
from typing import Any

from tqdm import tqdm

RELAYED = "ALAUC_RELAYED"  # set for a kernel whose stderr goes to a terminal, as under `alauc report`


def progress_bar(items: Any = None, shown: bool = True, **options: Any) -> tqdm:
    """`options` are tqdm's. Jupyter paints stderr red, as if it were an error, so there it is not used."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    in_notebook = hasattr(shell, "kernel") and RELAYED not in os.environ
    return tqdm(items, file=sys.stdout if in_notebook else sys.stderr, disable=not shown, delay=2, **options)
