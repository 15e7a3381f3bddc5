"""Fixtures of the end-to-end tests, which use an installation as a user would."""

import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness", "reports")

from harness import Sandbox  # noqa: E402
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


@pytest.fixture(params=[OPENMPI, MPICH], ids=lambda mpi: mpi.name)
def mpi(request):
    """Runs the test once for each MPI library."""
    return request.param
