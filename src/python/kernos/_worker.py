"""The one thread that runs Kernos.

Kokkos runs in parallel only from the thread that started it. With a thread of its own, any thread
may call, the caller stays free for Ctrl-C, and no other library's OpenMP settings meet ours.
"""

import atexit
import os
import queue
import threading
from collections.abc import Callable
from typing import Any, Generic, Protocol, TypeVar

from . import _core

Value = TypeVar("Value")


class Holder(Protocol):
    """Has memory from Kokkos, and must let go of it before Kokkos ends."""

    def close(self) -> None: ...


class _Job(Generic[Value]):
    value: Value

    def __init__(self, work: Callable[[], Value], watch: _core.Watch | None = None) -> None:
        self.work, self.watch = work, watch
        self.error: BaseException | None = None
        self.is_wanted = True
        self.has_begun = self.is_done = False
        self.running = threading.Lock()
        self.running.acquire()

    def run(self) -> None:
        self.has_begun = True
        try:
            if self.is_wanted:
                _core.ready_runtime()
                self.value = self.work()
        except BaseException as error:
            self.error = error
        del self.work
        self.is_done = True
        self.running.release()

    def stop(self) -> None:
        self.is_wanted = False
        if self.watch:
            self.watch.stop()


class _Worker:
    def __init__(self) -> None:
        self.jobs: queue.SimpleQueue[_Job[Any] | None] = queue.SimpleQueue()
        self.unfinished: set[_Job[Any]] = set()
        self.holders: set[Holder] = set()
        self.thread = threading.Thread(target=self.serve, name="kernos", daemon=True)
        self.starting = threading.Lock()
        self.refusal = ""

    def serve(self) -> None:
        while job := self.jobs.get():
            job.run()
            self.unfinished.discard(job)
            del job  # with its arrays
        for holder in list(self.holders):
            holder.close()
        _core.stop_runtime()

    def submit(self, job: _Job[Any]) -> None:
        if self.refusal:
            raise RuntimeError(self.refusal)
        with self.starting:
            if self.thread.ident is None:
                self.thread.start()
        self.unfinished.add(job)
        self.jobs.put(job)

    def end(self) -> None:
        if self.refusal or self.thread.ident is None:
            return
        self.refusal = "Python is exiting, and Kernos has ended"
        for job in list(self.unfinished):
            job.stop()
        self.jobs.put(None)
        self.thread.join()

    def leave_behind(self) -> None:
        """Neither OpenMP nor CUDA survives a fork."""
        if self.thread.ident is None:
            self.thread = threading.Thread(target=self.serve, name="kernos", daemon=True)
        else:
            self.refusal = (
                "this process was forked from one that had already used Kernos; start it with "
                'multiprocessing.get_context("spawn")'
            )


_worker = _Worker()
atexit.register(_worker.end)
os.register_at_fork(after_in_child=_worker.leave_behind)


def call(
    work: Callable[[], Value],
    watch: _core.Watch | None = None,
    meanwhile: Callable[[], None] | None = None,
) -> Value:
    """Waits for the work. Ctrl-C stops it through the watch, at the next point that is safe."""
    job = _Job(work, watch)
    try:
        _worker.submit(job)
        while not job.running.acquire(timeout=0.1):
            if meanwhile:
                meanwhile()
    except BaseException:
        job.stop()
        # A second Ctrl-C leaves the job to end by itself. It holds on to all that it needs.
        while job.has_begun and not job.is_done:
            job.running.acquire(timeout=0.1)
        raise
    if not job.is_wanted:
        raise RuntimeError(_worker.refusal)
    if job.error:
        try:
            raise job.error
        finally:
            job.error = None  # or the traceback would keep itself, and the caller's arrays, alive
    return job.value


def hold(holder: Holder) -> None:
    _worker.holders.add(holder)


def release(holder: Holder) -> None:
    """Closes it before the next call. This waits for nothing, so a finalizer may use it."""

    def close() -> None:
        _worker.holders.discard(holder)
        holder.close()

    if _worker.thread.ident is not None and not _worker.refusal:
        _worker.jobs.put(_Job(close))
