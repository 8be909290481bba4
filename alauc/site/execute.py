"""Run notebooks with papermill, and clear the results of everything particular to this machine."""

import asyncio
import os
import sys
import time
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from uuid import uuid4

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode

from alauc.common.progress import RELAYED
from alauc.learn.usps import LEAVE_OUT
from alauc.site.catalog import Page
from alauc.store.saved import CURVES, RUN_FOLDER, RUNS, is_saved

_WIDGET = "application/vnd.jupyter.widget-view+json"
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_BAD_INPUT = ("ValueError", "FileNotFoundError", "UspsUnavailable")  # their messages name the cause


class Outcome(NamedTuple):
    """The executed notebook, or why there is none."""

    page: Page
    result: NotebookNode | str
    seconds: float


def execute(pages: Sequence[Page], jobs: int = 1, out: Path | None = None) -> Iterator[Outcome]:
    """Outcomes as they come. Warnings, and the progress bars of a notebook that runs alone, go to stderr.

    The files that notebooks leave go into the site's folder `out`. Without one they are thrown away.
    """
    alone = [page for page in pages if jobs == 1 or len(pages) == 1 or page.settings.get("alone")]
    together = [page for page in pages if page not in alone]
    kernels: list[AsyncKernelManager] = []

    class OwnPython(AsyncKernelManager):
        """Whatever kernel the user has registered as "python3" may lack alauc."""

        def __init__(self, **options: Any) -> None:
            if os.name == "posix":  # kernels that start together can race for TCP ports
                options.update(transport="ipc", ip=str(Path(sockets, uuid4().hex[:8])))
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
            kernels.append(self)

        async def shutdown_kernel(self, now: bool = False, restart: bool = False) -> None:  # type: ignore[override]
            """Without the usual interrupt first, at which idle workers print tracebacks."""
            await self.request_shutdown()
            await self.finish_shutdown()

    # Threads only wait for kernels, and leave Ctrl-C to this one. Unlike an executor's, they end with it.
    with TemporaryDirectory() as sockets:
        runs = Path(out or sockets, RUNS).absolute()
        try:
            for group, threads in [(together, jobs), (alone, 1)]:
                with ThreadPool(threads) as pool:
                    yield from pool.imap_unordered(partial(_run, OwnPython, threads == 1, runs), group)
        finally:
            for kernel in kernels:
                if kernel.provisioner and kernel.has_kernel:
                    asyncio.run(kernel.provisioner.terminate())  # its workers too, which would run on


def _run(
    manager: type[AsyncKernelManager], progress: bool, runs: Path, page: Page, usps: bool = True
) -> Outcome:
    """`usps` is false in a second attempt at a page that needs the USPS digits where there are none."""
    folder = runs / page.name
    variables = {**os.environ, RELAYED: "1", RUN_FOLDER: str(folder)} | ({} if usps else {LEAVE_OUT: "1"})
    if is_saved(folder / CURVES):
        (folder / CURVES).unlink()  # if this run fails, they would pass for its curves

    class ForPage(manager):  # type: ignore[misc, valid-type]
        async def start_kernel(self, **options: Any) -> None:
            await super().start_kernel(**options | {"env": variables})

    source, start = deepcopy(page.notebook), time.monotonic()
    source.metadata.kernelspec = nbformat.from_dict(_KERNEL)
    result: NotebookNode | str
    try:
        executed = papermill.execute_notebook(
            source,
            None,
            parameters=page.parameters,
            progress_bar=False,
            request_save_on_cell_execute=False,
            start_timeout=300,
            stderr_file=sys.stderr if progress else _Warnings(page.name),
            kernel_manager_class=ForPage,
        )
        result = _portable(executed)
    except papermill.PapermillExecutionError as error:
        if error.ename == "UspsUnavailable" and usps:
            return _run(manager, progress, runs, page, usps=False)
        result = error.evalue if error.ename in _BAD_INPUT else strip_ansi("\n".join(error.traceback))
    except DeadKernelError:
        result = "The kernel died, perhaps for lack of memory. Finished trials are kept for the next run."
    return Outcome(page, result, time.monotonic() - start)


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
