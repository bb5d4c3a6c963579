"""Reading on several cores. Search runs in Python, so that takes processes, not threads."""

import json
import multiprocessing
import os
import signal
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import batched
from multiprocessing.connection import wait
from typing import NamedTuple

from PIL import Image

from mathsight.errors import ImageError, LatexError, SetupError
from mathsight.imaging.loading import ImageSource
from mathsight.imaging.region import Box
from mathsight.recognition.reader import shared_reader
from mathsight.recognition.result import Result

_MOST_BY_DEFAULT = 8
_CHUNK, _AHEAD = 6, 4
"""Items sent at once, and chunks in hand for each process, so that a slow one idles no other."""


class Row(NamedTuple):
    """An image's line of output, and either its result or why it has none."""

    name: str
    line: str
    result: Result | None = None
    error: str = ""


class Job(NamedTuple):
    """What to read, and what to call it."""

    name: str
    source: ImageSource
    model: str = "printed"
    page: int | None = None
    box: Box | None = None

    def run(self, format: str, as_json: bool) -> Row:
        """Read the image. Without JSON, one that fails has an empty line."""
        try:
            result = shared_reader(self.model).read(self.source, page=self.page, box=self.box)
        except (ImageError, SetupError) as error:
            return self._failed(str(error), as_json)
        try:
            if not as_json:
                return Row(self.name, result.to(format), result)
            return Row(
                self.name, json.dumps({"source": self.name} | result.to_dict(format)), result
            )
        except LatexError as error:
            return self._failed(f"{error}, in {result.latex}", as_json)

    def _failed(self, error: str, as_json: bool) -> Row:
        line = json.dumps({"source": self.name, "error": error}) if as_json else ""
        return Row(self.name, line, error=error)


def default_jobs() -> int:
    """One process for each core that this one may use, up to a limit that spares memory."""
    return min(os.process_cpu_count() or 1, _MOST_BY_DEFAULT)


def allow_large_images() -> None:
    """Silence Pillow's warning in this process; our own, lower limit gives a clearer message."""
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def start_pool(jobs: int, model: str) -> ProcessPoolExecutor:
    """Processes that hold a model, and that end when this one does."""
    return ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _settle, (model,))


def _settle(model: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    allow_large_images()
    shared_reader(model)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    wait([parent.sentinel])
    os._exit(1)


def in_order[Item, Outcome](
    work: Callable[[Item], Outcome], items: Iterable[Item], jobs: int, model: str
) -> Iterator[Outcome]:
    """Do the work in `jobs` processes, with only a few items in hand at a time."""
    if jobs == 1:
        yield from map(work, items)
        return
    pool = start_pool(jobs, model)
    pending: deque[Future[list[Outcome]]] = deque()
    try:
        for chunk in batched(items, _CHUNK, strict=False):
            pending.append(pool.submit(_each, work, chunk))
            if len(pending) > _AHEAD * jobs:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _each[Item, Outcome](work: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    return [work(item) for item in items]
