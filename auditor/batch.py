"""Does one piece of work on each of many logs: in this process, on all cores, or on a Dask cluster."""

import gc
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from auditor.config.settings import Config
from auditor.model import InputError, Session
from auditor.progress_bar import progress_bar
from auditor.snapshots import Audited, longest_only, lookalikes

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")
Item = TypeVar("Item")

# Each worker loads the rules for itself, which costs about as much as auditing this much log.
_BYTES_WORTH_A_WORKER = 16_000_000
_BYTES_OF_OVERHEAD_PER_LOG = 100_000
_PACKING_RATIO = 5
# Enough to keep workers busy behind one long log, and few enough to keep memory flat.
_QUEUED_PER_WORKER = 16
_CONNECT_SECONDS = 10
# A Dask worker runs tasks in threads, which would share parsers and gain nothing.
_ONE_AT_A_TIME = threading.Lock()


def audit_logs(
    paths: Sequence[str],
    config: Config,
    *,
    timeline: bool = False,
    keep_events: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[Session | InputError, None, None]:
    """The audit of each session, or why its file could not be read, in the order of `paths`.

    A file may hold several sessions, and gives none if all it holds is an earlier snapshot of another file's.
    """
    keys = lookalikes(paths)
    work = partial(_audit, config, timeline, keep_events)
    items = [(_reachable(path, scheduler), path in keys) for path in paths]
    workers = worker_count(paths, jobs)
    with closing(map_work(work, items, workers, scheduler, stays_here=lambda item: _is_ours_alone(item[0]))) as audits:
        named = (_as_given(path, result) for path, result in zip(paths, audits, strict=True))
        yield from longest_only(named, keys)


def _audit(config: Config, timeline: bool, keep_events: bool, item: tuple[str, bool]) -> list[Audited] | InputError:
    from auditor.audit import audit_each

    path, outlined = item
    audit = partial(audit_each, config=config, timeline=timeline, outlined=outlined, keep_events=keep_events)
    return attempt(lambda path: list(audit(path)), path)


def _as_given(path: str, result: list[Audited] | InputError) -> tuple[str, Sequence[Audited | InputError]]:
    if isinstance(result, InputError):
        result.path = path
        return path, [result]
    return path, [audited._replace(session=audited.session._replace(path=path)) for audited in result]


def map_logs(
    work: Callable[[str], T], paths: Sequence[str], *, jobs: int | None = None, scheduler: str | None = None
) -> Generator[T | InputError, None, None]:
    """`work(path)` or its error for each path, in order, with a progress bar if standard error is a terminal.

    `work` and its results must pickle. On a cluster it is given absolute paths. Closing the generator ends the workers.
    """
    items = [_reachable(path, scheduler) for path in paths]
    workers = worker_count(paths, jobs)
    with closing(map_work(partial(attempt, work), items, workers, scheduler, stays_here=_is_ours_alone)) as results:
        for path, result in zip(paths, results, strict=True):
            if isinstance(result, InputError):
                result.path = path
            yield result


def map_work(
    work: Callable[[Item], T],
    items: Sequence[Item],
    workers: int,
    scheduler: str | None = None,
    *,
    stays_here: Callable[[Item], bool] = lambda _: False,
) -> Generator[T, None, None]:
    """`work(item)` for each item, in order, on the cluster at `scheduler` or else in `workers` processes.

    `work`, the items and the results must pickle. An item that `stays_here` is done in this process.
    """
    with ExitStack() as stack:
        if scheduler:
            executor, workers = stack.enter_context(_cluster(scheduler))
            results = _in_order(executor, work, items, workers, stays_here)
        elif workers > 1:
            results = _in_order(stack.enter_context(_process_pool(workers)), work, items, workers, stays_here)
        else:
            results = map(work, items)
        advance = stack.enter_context(progress_bar(len(items), shown=len(items) > 1))
        for result in results:
            advance()
            yield result


def core_count() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_count(paths: Sequence[str], jobs: int | None) -> int:
    """As many as asked for, or else as many cores as the work can keep busy."""
    if jobs is None:
        jobs = min(core_count(), sum(map(_weight, paths)) // _BYTES_WORTH_A_WORKER)
    return max(1, min(jobs, len(paths)))


def _weight(path: str) -> int:
    try:
        return _BYTES_OF_OVERHEAD_PER_LOG + os.path.getsize(path) * (
            _PACKING_RATIO if path.endswith((".gz", ".zst", ".eval")) else 1
        )
    except OSError:
        return 0


def attempt(work: Callable[[str], T], path: str) -> T | InputError:
    """`work(path)`, or the error that it ended with."""
    gc.collect(1)  # The last log's reader is a cycle, and the command seldom collects otherwise.
    try:
        with _ONE_AT_A_TIME:
            return work(path)
    except InputError as error:
        return error
    except Exception as error:
        # One log that trips a fault of ours must neither stop the others nor pass as clean.
        if os.environ.get("AUDITOR_DEBUG"):
            raise
        return InputError(path, f"internal error: {type(error).__name__} (set AUDITOR_DEBUG=1 for a traceback)")


def _in_order(
    executor: "Executor",
    work: Callable[[Item], T],
    items: Sequence[Item],
    workers: int,
    stays_here: Callable[[Item], bool],
) -> Iterator[T]:
    """Like `Executor.map`, but it submits only a little ahead of the reader."""
    pending: deque[Callable[[], T]] = deque()
    for item in items:
        pending.append(partial(work, item) if stays_here(item) else executor.submit(work, item).result)
        if len(pending) >= workers * _QUEUED_PER_WORKER:
            yield pending.popleft()()
    while pending:
        yield pending.popleft()()


def _reachable(path: str, scheduler: str | None) -> str:
    """A cluster's workers have another working directory."""
    return os.path.abspath(path) if scheduler and path != "-" else path


def _is_ours_alone(path: str) -> bool:
    """Standard input, or a pipe from the shell, which no worker could open."""
    return path == "-" or path.startswith(("/dev/stdin", "/dev/fd/", "/proc/self/"))


@contextmanager
def _process_pool(workers: int) -> Iterator["Executor"]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import active_children

    others = set(active_children())
    with ProcessPoolExecutor(workers, initializer=_start_worker) as pool:
        try:
            yield pool
        except BrokenExecutor:
            raise InputError("--jobs", "a worker was killed, perhaps for lack of memory; try --jobs 1") from None
        except BaseException:
            # A worker killed while it sends a result would leave the pool waiting for the rest of it for ever.
            results = pool._result_queue
            for worker in set(active_children()) - others:
                worker.kill()
            results._writer.close()  # type: ignore[attr-defined]
            raise


def _start_worker() -> None:
    """Leaves Ctrl-C to the parent, and ends when the parent does."""
    import signal
    from multiprocessing import parent_process

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple["Executor", int]]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler", "needs Dask: install auditor with its `cluster` extra") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(address, f"cannot reach the Dask scheduler: {error}") from None
    with client:
        workers = len(client.nthreads())  # type: ignore[no-untyped-call]
        if not workers:
            print(f"auditor: waiting for a worker to join {address}", file=sys.stderr)
        try:
            # Not pure: a log may have grown since the cluster last saw its name.
            yield client.get_executor(pure=False), max(workers, 1)  # type: ignore[no-untyped-call]
        except Exception as error:
            raise InputError(address, f"the cluster failed; is this auditor installed there? {error!r}") from None
