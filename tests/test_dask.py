"""A real scheduler and two worker processes, all on loopback."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from distributed import Client

import alauc

OPTIONS = {"samplers": ["estauc", "random"], "n_queries": 40, "repeats": 8, "max_folds": 4}


@pytest.fixture
def cluster(tmp_path):
    def start(program, *arguments):
        common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *common, *arguments]
        return subprocess.Popen([*command, "--scheduler-file", file], stderr=subprocess.DEVNULL, cwd=tmp_path)

    file = tmp_path / "scheduler.json"
    processes = [start("scheduler", "--port", "0")]
    processes += [start("worker", "--no-nanny", "--nthreads", "1") for _ in range(2)]
    try:
        with Client(scheduler_file=file, set_as_default=False, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads(file.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_worker_dies_and_the_curves_are_those_of_a_local_run(cluster, tmp_path, monkeypatch):
    address, workers = cluster
    monkeypatch.setenv("ALAUC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("ALAUC_REUSE", "0")
    local = alauc.run("vote", **OPTIONS, n_jobs=1, reuse=False)
    with ThreadPoolExecutor(1) as thread:
        remote = thread.submit(alauc.run, "vote", **OPTIONS, scheduler=address)
        while (finished := len(list(tmp_path.rglob("*.trial")))) < 4 and not remote.done():
            time.sleep(0.005)
        workers[0].kill()
        pd.testing.assert_frame_equal(remote.result(timeout=300), local)
    assert finished < 64
