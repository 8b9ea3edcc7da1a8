"""Runs jobs on Dask distributed."""

import contextlib
import logging
import sys
import uuid
import warnings
from collections.abc import Generator
from pathlib import Path

import cloudpickle
import dask.config
import distributed
from distributed.comm import get_address_host, inproc

from trilife.errors import InputError
from trilife.sweep import worker
from trilife.sweep.plan import Job

LOOPBACK_ADDRESS = "127.0.0.1"
CONNECT_TIMEOUT_SECONDS = 10

cloudpickle.register_pickle_by_value(worker)


def create_local_cluster(jobs: int, temporary_directory: Path) -> distributed.LocalCluster:
    """Creates an in-process cluster with one worker and `jobs` threads.

    Threads suffice because each simulation is a subprocess. The in-process transport opens no socket through
    which another user could submit tasks. Dask always starts two HTTP servers, so they are bound to the
    loopback address and have no routes.
    """
    # Otherwise Dask probes for a route to the internet to determine this host's address.
    inproc.global_manager._ip = LOOPBACK_ADDRESS
    settings: dict[str, object] = {f"distributed.{node}.http.routes": [] for node in ("scheduler", "worker")}
    settings["distributed.worker.profile.enabled"] = False
    # Otherwise suspending the process (Ctrl-Z) makes the scheduler drop the only worker.
    settings["distributed.scheduler.worker-ttl"] = None
    with dask.config.set(settings):
        return distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=jobs,
            processes=False,
            protocol="inproc://",
            dashboard_address=f"{LOOPBACK_ADDRESS}:0",
            worker_dashboard_address=f"{LOOPBACK_ADDRESS}:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=str(temporary_directory.absolute()),
            memory_limit=None,
            silence_logs=logging.CRITICAL,
        )


def connect_to_scheduler(address: str) -> distributed.Client:
    # `run_jobs` reports a lost scheduler, so Dask's own log message is suppressed.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        # Validate the address first, because a Client with an invalid address hangs on close.
        get_address_host(address)
    except ValueError as error:
        raise InputError(f"'{address}' is not a valid Dask scheduler address: {error}") from None
    client = distributed.Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    if not client.scheduler_info()["workers"]:
        print(f"trilife: {address} has no workers yet; waiting for one", file=sys.stderr)
    return client


class RemoteSnapshot:
    """A snapshot on the workers of `client`, which keep it until `close`."""

    def __init__(self, client: distributed.Client, snapshot: worker.Snapshot):
        self._client, self._run_id = client, uuid.uuid4().hex
        # The scheduler keeps task arguments, whereas scattered data would be lost with its worker.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Large object")
            self._future = client.submit(
                worker.create_snapshot, snapshot.program, dict(snapshot.files), key=f"inputs-{self._run_id}"
            )

    def run_jobs(
        self, jobs: list[Job], timeout: float | None
    ) -> Generator[tuple[Job, worker.Outcome], None, None]:
        """Yields each job and its outcome on completion. The scheduler reruns the jobs of a lost worker."""
        futures = self._client.map(
            worker.simulate_on_worker,
            [self._future] * len(jobs),
            [job.scene for job in jobs],
            [job.options for job in jobs],
            [timeout] * len(jobs),
            key=[f"trilife-{self._run_id}{job.key}" for job in jobs],
        )
        pending_jobs = dict(zip(futures, jobs, strict=True))
        try:
            for future in distributed.as_completed(futures, loop=self._client.loop):
                try:
                    outcome = future.result()
                except distributed.CancelledError:
                    raise OSError("lost the connection to the scheduler; completed points are kept") from None
                # An error such as a full disk would fail every remaining point, so it aborts the sweep.
                except OSError as error:
                    raise OSError(f"worker error: {error}; completed points are kept") from None
                except distributed.KilledWorker as error:
                    outcome = {"error": str(error), "seconds": 0, "files": {}}
                future.release()
                yield pending_jobs.pop(future), outcome
        finally:
            if self._client.status == "running":
                with contextlib.suppress(OSError, TimeoutError):
                    for future in pending_jobs:
                        future.release()

    def close(self) -> None:
        if self._client.status == "running":
            with contextlib.suppress(OSError, TimeoutError):
                self._client.run(
                    worker.close_on_worker,
                    self._future.key,
                    on_error="ignore",
                    callback_timeout=CONNECT_TIMEOUT_SECONDS,
                )
