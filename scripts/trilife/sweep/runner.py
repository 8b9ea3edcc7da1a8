"""Runs the jobs of a plan whose results are not yet in the store."""

import contextlib
import os
from collections.abc import Generator
from typing import Any

from trilife.errors import InputError
from trilife.sweep.plan import Job, Plan
from trilife.sweep.progress import show_progress
from trilife.sweep.store import Store
from trilife.sweep.worker import Outcome, Snapshot

MAX_JOB_COUNT = 4096


class Runner(contextlib.ExitStack):
    """Runs jobs on the Dask scheduler at the address `scheduler`, or else locally, `jobs` at a time.

    A local cluster starts on demand, and serial execution needs none. `timeout` is in seconds per job.
    """

    def __init__(self, jobs: int | None = None, scheduler: str | None = None, timeout: float | None = None):
        super().__init__()
        if jobs is not None and (scheduler is not None or not 1 <= jobs <= MAX_JOB_COUNT):
            raise InputError(
                f"jobs must be from 1 to {MAX_JOB_COUNT}, and cannot be combined with a scheduler"
            )
        if timeout is not None and not 0 < timeout < 1e6:
            raise InputError("the timeout must be above 0 and below 1000000 seconds")
        if scheduler == "":
            raise InputError("the scheduler's address is empty")
        self.job_count = jobs or len(os.sched_getaffinity(0))
        self.scheduler, self.timeout = scheduler, timeout
        self._client: Any = None
        self.simulated_count = self.reused_count = 0

    def run(self, plan: Plan, store: Store) -> dict[str, str]:
        """Returns the error message of each failed job, by key. The next sweep retries failed jobs."""
        with BatchRunner(self, plan.snapshot, store) as batch_runner:
            batch_runner.run_batch(plan.jobs)
        return batch_runner.failures

    def connect_to_scheduler(self) -> Any:
        from trilife.sweep import cluster

        assert self.scheduler
        self._client = self._client or self.enter_context(cluster.connect_to_scheduler(self.scheduler))
        return self._client


class BatchRunner(contextlib.ExitStack):
    """Runs consecutive batches of jobs into `store`, on one cluster and one copy of `snapshot`."""

    def __init__(self, runner: Runner, snapshot: Snapshot, store: Store):
        super().__init__()
        self._runner, self._snapshot, self._store = runner, snapshot, store
        self._client: Any = None
        # The copies of the snapshot, by its number of files, because a later batch may read more inputs.
        self._local_snapshots: dict[int, Snapshot] = {}
        self._remote_snapshots: dict[int, Any] = {}
        # The keys of all valid jobs so far, and the error message of each that failed.
        self.job_keys: set[str] = set()
        self.failures: dict[str, str] = {}

    def run_batch(self, jobs: list[Job]) -> None:
        new_jobs = {job.key: job for job in jobs if not job.validation_error and job.key not in self.job_keys}
        self.job_keys.update(new_jobs)
        missing_jobs = [job for key, job in new_jobs.items() if not self._store.has_point(key)]
        reused_count = len(new_jobs) - len(missing_jobs)
        self._runner.reused_count += reused_count
        if not missing_jobs:
            return
        is_serial = not self._runner.scheduler and min(self._runner.job_count, len(missing_jobs)) == 1
        run_jobs = self._run_serially if is_serial else self._run_on_cluster
        with contextlib.closing(run_jobs(missing_jobs)) as outcomes:
            for job, outcome in show_progress(outcomes, "simulating", len(new_jobs), reused_count):
                if outcome["error"]:
                    self.failures[job.key] = outcome["error"]
                else:
                    self._store.add_point(job.key, ["trilife", "run", job.scene, *job.options], outcome)
                    self._runner.simulated_count += 1

    def _run_serially(self, jobs: list[Job]) -> Generator[tuple[Job, Outcome], None, None]:
        if (file_count := len(self._snapshot.files)) not in self._local_snapshots:
            snapshot = Snapshot(self._snapshot.program, self._snapshot.files)
            self._local_snapshots[file_count] = self.enter_context(contextlib.closing(snapshot))
        simulate = self._local_snapshots[file_count].simulate
        directory = str(self._store.temporary_directory.absolute())
        for job in jobs:
            yield job, simulate(job.scene, job.options, self._runner.timeout, directory)

    def _run_on_cluster(self, jobs: list[Job]) -> Generator[tuple[Job, Outcome], None, None]:
        # The import is deferred because Dask takes almost a second to load.
        from trilife.sweep import cluster

        if self._runner.scheduler:
            self._client = self._runner.connect_to_scheduler()
        elif not self._client:
            local_cluster = self.enter_context(
                cluster.create_local_cluster(self._runner.job_count, self._store.temporary_directory)
            )
            self._client = self.enter_context(cluster.distributed.Client(local_cluster, set_as_default=False))
        if (file_count := len(self._snapshot.files)) not in self._remote_snapshots:
            snapshot = cluster.RemoteSnapshot(self._client, self._snapshot)
            self._remote_snapshots[file_count] = self.enter_context(contextlib.closing(snapshot))
        yield from self._remote_snapshots[file_count].run_jobs(jobs, self._runner.timeout)
