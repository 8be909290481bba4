"""What a notebook's user sees of a long job and of a mistake."""

import nbformat
from nbclient import NotebookClient

CELLS = [
    """import time
from alauc.common.progress import progress_bar
for _ in progress_bar(range(3), desc="Working"):
    time.sleep(0.8)""",
    """import alauc, pandas
alauc.suggest(pandas.DataFrame({"age": [1, 2], "churned": [0, 1]}), label="churn")""",
]


def test_a_progress_bar_is_not_an_error_and_a_wrong_label_is_one_line():
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in CELLS])
    bar, mistake = NotebookClient(notebook, allow_errors=True).execute().cells
    assert {output.name for output in bar.outputs} == {"stdout"} and "Working" in bar.outputs[0].text
    [line] = mistake.outputs[-1].traceback
    assert line.startswith("ValueError: There is no label column 'churn'. Did you mean 'churned'?")
