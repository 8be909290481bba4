"""Run a notebook with papermill, and clear the result of everything particular to this machine."""

import os
import sys
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode

from alauc.present.catalog import Page

_WIDGET = "application/vnd.jupyter.widget-view+json"
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


class NotebookError(ValueError):
    """A cell raised. `cause` is the exception's own message."""

    def __init__(self, page: str, kind: str, cause: str, traceback: str) -> None:
        # Ours are ValueErrors that name their cause; anything else is a fault, to be shown in full.
        self.cause = cause if kind in ("ValueError", "FileNotFoundError", "UspsUnavailable") else traceback
        super().__init__(f"{page}: {self.cause}")


def execute(page: Page, progress: bool = True) -> NotebookNode:
    """The executed notebook. Its warnings, and with `progress` its progress bars, go to our stderr."""
    source = deepcopy(page.notebook)
    source.metadata.kernelspec = nbformat.from_dict(_KERNEL)
    with TemporaryDirectory() as sockets:

        class OwnPython(AsyncKernelManager):
            """Whatever kernel the user has registered as "python3" may lack alauc."""

            def __init__(self, **options: Any) -> None:
                if os.name == "posix":  # kernels that start together can race for TCP ports
                    options.update(transport="ipc", ip=str(Path(sockets, "kernel")))
                super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

        try:
            notebook = papermill.execute_notebook(
                source,
                None,
                parameters=page.parameters,
                progress_bar=False,
                request_save_on_cell_execute=False,
                start_timeout=300,
                stderr_file=sys.stderr if progress else _Warnings(page.name),
                kernel_manager_class=OwnPython,
            )
        except papermill.PapermillExecutionError as error:
            traceback = strip_ansi("\n".join(error.traceback))
            raise NotebookError(page.name, error.ename, error.evalue, traceback) from None
    return _portable(notebook)


class _Warnings:
    """A stream that leaves out progress bars, which would overwrite those of other notebooks."""

    def __init__(self, page: str) -> None:
        self.page = page

    def write(self, text: str) -> None:
        for line in text.split("\n"):
            if line.strip() and "\r" not in line:
                print(f"{self.page}: {line}", file=sys.stderr)

    def flush(self) -> None:
        sys.stderr.flush()


def _portable(notebook: NotebookNode) -> NotebookNode:
    """Without papermill's paths and timings, warnings (they name files) and widgets (they need a kernel)."""
    kept = {"alauc": notebook.metadata.get("alauc", {}), "kernelspec": _KERNEL}
    notebook.metadata = nbformat.from_dict({**kept, "language_info": {"name": "python"}})
    for position, cell in enumerate(notebook.cells):
        cell.id = f"cell-{position}"
        tags = cell.metadata.get("tags")
        cell.metadata = nbformat.from_dict({"tags": tags} if tags else {})
        if cell.cell_type == "code":
            cell.outputs = [
                output
                for output in cell.outputs
                if output.get("name") != "stderr" and _WIDGET not in output.get("data", {})
            ]
    return notebook
