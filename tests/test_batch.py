import gc
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from auditor.batch import audit_logs, map_logs, worker_count
from auditor.cli.demo import FOLDER, LOGS
from auditor.config import Config
from auditor.model import InputError
from auditor.sources.log import NotALog
from auditor.sources.reader import Reader


@pytest.fixture
def paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [f"{number}.jsonl" for number in range(40)]
    for name, log in zip(names, [*LOGS.values()] * 20, strict=True):
        Path(name).write_bytes(
            Path(FOLDER, log).read_bytes().replace(b'"sessionId": "', f'"sessionId": "{name}'.encode())
        )
    Path("empty").touch()
    return [*names[:3], "empty", "none", *names[3:]]


def comparable(results):
    return [(type(result), str(result)) if isinstance(result, InputError) else result for result in results]


def test_workers_give_the_same_results_in_the_same_order(paths):
    alone = comparable(audit_logs(paths, Config(), jobs=1))
    assert comparable(audit_logs(paths, Config(), jobs=2)) == alone
    assert alone[3] == (NotALog, "empty: the file is empty")


def test_a_dask_cluster_gives_the_same_results(paths, tmp_path_factory, monkeypatch):
    distributed = pytest.importorskip("distributed")
    here = Path.cwd()
    monkeypatch.chdir(tmp_path_factory.mktemp("workers"))
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        monkeypatch.chdir(here)
        results = comparable(audit_logs(paths, Config(), scheduler=cluster.scheduler_address))
        assert cluster.scheduler.n_tasks == len(paths)
    assert results == comparable(audit_logs(paths, Config(), jobs=1))


def test_a_cluster_without_dask(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match="`cluster` extra"):
        list(map_logs(len, ["a"], scheduler="never-tried"))


def test_a_pool_is_started_only_for_enough_work(paths):
    with open("big", "wb") as file:
        file.truncate(100_000_000)
    assert worker_count(paths, None) == 1
    assert worker_count(["big"], None) == worker_count(["big"], 8) == 1
    assert worker_count(["big", "big"], None) == min(2, worker_count(["big"] * 99, None))
    assert worker_count(paths, 3) == 3


def test_work_runs_only_a_little_ahead_of_the_reader(tmp_path):
    results = map_logs(os.mkdir, [str(tmp_path / str(number)) for number in range(1_000)], jobs=2)
    next(results)
    time.sleep(0.2)
    assert len(os.listdir(tmp_path)) < 100
    results.close()


def test_a_fault_on_one_log_is_that_logs_error():
    first, fault, last = map_logs(int, ["1", "x", "3"])
    assert (first, fault.path, last) == (1, "x", 3)
    assert "internal error: ValueError" in fault.message


class Fatal:
    """Work that ends the worker that unpacks it."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_worker_that_dies_is_an_error():
    with pytest.raises(InputError, match="a worker was killed"):
        list(map_logs(Fatal(), ["a", "b"], jobs=2))


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_traceback_and_no_worker(paths, signal_number):
    os.mkfifo("endless")
    command = [sys.executable, "-m", "auditor", "audit", "-j", "2", "-o", "report.json", *paths[:3], "endless"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as program, open("endless", "wb"):
        (os.killpg if signal_number == signal.SIGINT else os.kill)(program.pid, signal_number)
        # A worker that lived on would keep the pipe open.
        assert program.communicate(timeout=60)[1] == b""
    assert program.returncode in (130, -signal.SIGTERM)
    assert not Path("report.json").exists()


def test_progress_shows_on_a_terminal(paths):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "auditor", "audit", "-o", "report.json", *paths[:3]]
    subprocess.run(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True)
    assert b"/3" in os.read(screen, 65_536)
    os.close(terminal)
    os.close(screen)


def test_readers_do_not_pile_up_while_the_collector_rests(paths):
    gc.collect()
    gc.disable()
    try:
        before = sum(isinstance(thing, Reader) for thing in gc.get_objects())
        list(audit_logs(paths, Config(), jobs=1))
        assert sum(isinstance(thing, Reader) for thing in gc.get_objects()) <= before + 1
    finally:
        gc.enable()
