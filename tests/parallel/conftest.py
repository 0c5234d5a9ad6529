from contextlib import contextmanager

import pytest

from goldlist import progress
from tests.fakes.dask_cluster import SPILL_EVERYTHING, DaskCluster


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("dask"), SPILL_EVERYTHING) as cluster:
        yield cluster


@pytest.fixture
def dask(running):
    """A scheduler with two worker processes, which write every result to their disks."""
    return running.scale(2)


@pytest.fixture
def midway():
    """`with midway("Embedding", action):` acts after the first step of that task, or after each."""

    @contextmanager
    def acting(title, action, *, each=False):
        steps = []

        @contextmanager
        def display(shown, total):
            def advance(count):
                if shown == title:
                    if each or not steps:
                        action()
                    steps.append(count)

            yield advance

        with progress.shown_by(display):
            yield
        assert len(steps) > 6, "the work must outlast the jobs that were out at the first step"

    return acting
