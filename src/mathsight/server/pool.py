"""The processes that do the server's work, so that it can answer while they are busy."""

import asyncio
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from typing import Self

from starlette.exceptions import HTTPException

from mathsight.recognition.model import Manifest, model_folder
from mathsight.recognition.workers import start_pool


class Pool:
    """Workers that are replaced if one dies."""

    def __init__(self, jobs: int, model: str) -> None:
        self.jobs, self.model = jobs, model
        self._kind = "handwritten" if Manifest.load(model_folder(model)).handwriting else "printed"
        self._workers = start_pool(jobs, model)

    def model_for(self, kind: str | None) -> str:
        """The server's own model if it is of this kind, or else the shipped one that is."""
        return kind if kind and kind != self._kind else self.model

    def __enter__(self) -> Self:
        for started in [self._workers.submit(int) for _ in range(self.jobs)]:
            started.result()
        return self

    def __exit__(self, *_: object) -> None:
        self._workers.shutdown(cancel_futures=True)

    async def run[Outcome](self, work: Callable[[], Outcome]) -> Outcome:
        """Do the work in a worker."""
        workers = self._workers
        try:
            return await asyncio.wrap_future(workers.submit(work))
        except BrokenProcessPool:
            if workers is self._workers:
                self._workers = start_pool(self.jobs, self.model)
            raise HTTPException(503, "a worker died; try again", {"Retry-After": "1"}) from None
