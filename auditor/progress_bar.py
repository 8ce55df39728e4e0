"""A progress bar on standard error, if that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(total: int, *, shown: bool) -> Iterator[Callable[[], None]]:
    """Yields the function to call after each of `total` steps."""
    if not shown or not total or not sys.stderr.isatty():
        yield lambda: None
        return

    from time import monotonic

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    # No thread to refresh it: a pool of workers may fork.
    bar = Progress(
        *(BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task, drawn = bar.add_task("", total=total), monotonic()

    def advance() -> None:
        nonlocal drawn
        bar.advance(task)
        if monotonic() - drawn > 0.1:
            bar.refresh()
            drawn = monotonic()

    with bar:
        yield advance
