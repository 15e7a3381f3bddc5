"""Fixtures of the end-to-end tests, which use an installation as a user would."""

import os
import tempfile
from pathlib import Path

import pytest

import wire

pytest.register_assert_rewrite("cluster", "harness", "reports", "sampled", "site_service")
pytest.register_assert_rewrite("clickhouse", "exported", "pinning.known")

from clickhouse import Engine, Servers  # noqa: E402
from cluster import Cluster  # noqa: E402
from harness import Sandbox  # noqa: E402
from site_service import Site  # noqa: E402
from toolchain import MPICH, OPENMPI  # noqa: E402


@pytest.fixture(scope="session")
def prefix():
    """The installation under test."""
    path = os.environ.get("PERFD_TEST_PREFIX")
    if not path:
        pytest.fail("set PERFD_TEST_PREFIX to an installation, or run ./dev test", pytrace=False)
    return Path(path).resolve()


@pytest.fixture
def box(prefix, tmp_path):
    """A store, a runtime directory and an environment for this test alone."""
    with Sandbox(prefix, tmp_path) as sandbox:
        yield sandbox


@pytest.fixture
def open_box(prefix):
    """A sandbox that all may enter, so that only perfd's own care keeps others out."""
    with tempfile.TemporaryDirectory() as directory, Sandbox(prefix, Path(directory)) as sandbox:
        for shared in (sandbox.directory, sandbox.runtime, sandbox.directory / "tmp"):
            shared.chmod(0o1777)
        yield sandbox


@pytest.fixture
def site(open_box):
    """A site with an installation for all users, and no service yet."""
    if os.geteuid() != 0:
        pytest.skip("needs root")
    return Site(open_box)


@pytest.fixture
def cluster(site):
    """Slurm with two nodes, which the test starts with the settings that it needs."""
    slurm = Cluster(site)
    yield slurm
    slurm.stop()


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """Two shards of ClickHouse."""
    with Servers(tmp_path_factory.mktemp("clickhouse")) as started:
        yield started


@pytest.fixture
def engine(box, servers):
    """A database on those for this test alone, with its tables."""
    return Engine(box, servers).init()


@pytest.fixture(params=[OPENMPI, MPICH], ids=lambda mpi: mpi.name)
def mpi(request):
    """Runs the test once for each MPI library."""
    return request.param


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.get_closest_marker("slow"))


@pytest.fixture
def connect(box):
    """Opens connections to a collector, which a program of another store keeps there."""
    box.start("perfd-wrap", "--store", box.directory / "other", "sleep", 600)
    box.collector()
    return lambda: wire.Client(box.sockets()[0])
