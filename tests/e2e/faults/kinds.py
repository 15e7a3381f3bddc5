"""The faults. Each is a generator: it strikes, yields whether it did, and is resumed to heal.

It gets the trial, and a random generator of its own for its details.
"""

import contextlib
import errno
import os
import resource
import shutil
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import processes
from faults import ledger, mounts
from faults.ledger import STEPS

# The moments of a trial. Those from 0 to STEPS - 1 are the program's steps.
BEFORE, STARTING, ENDING, AFTER = -2, -1, STEPS, STEPS + 1


@dataclass(frozen=True)
class Kind:
    name: str
    strike: Callable = field(compare=False)
    earliest: int = STARTING
    latest: int = ENDING
    lasts: bool = False  # until it is healed
    kills_rank: bool = False


def _signal(pids, signum):
    struck = False
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signum)
            struck = True
    return struck


def _kill_collector(trial, _dice):
    yield _signal(trial.await_collectors(), signal.SIGKILL)


def _stop_collector(trial, _dice):
    pids = trial.await_collectors()
    yield _signal(pids, signal.SIGSTOP)
    _signal(pids & trial.collectors(), signal.SIGCONT)


def _replace_collector(trial, dice):
    """It has struck once a collector of the newer release runs."""
    old = trial.await_collectors()
    trial.installation.upgrade()
    signum = dice.choice([signal.SIGTERM, signal.SIGKILL])
    if _signal(old, signum) and signum == signal.SIGTERM:
        trial.soon(lambda: not old & trial.collectors(), usual_s=6)
    yield bool(old and trial.soon(lambda: trial.collectors() - old))


def _kill_service(trial, _dice):
    service = trial.site.service.process
    service.kill()
    yield service.wait() == -signal.SIGKILL
    trial.start_service()


def _out_of_descriptors(pid, dice, fewest=-4):
    """Some may be left, so that a task fails half way, or those that it frees may not help."""
    return processes.out_of_descriptors(pid, but=dice.choice([fewest, 0, 0, 1, 2]))


def _out_of_addresses(pid, dice):
    used = int(processes.status_of(pid).get("VmSize", [0])[0]) * 1024
    return processes.limited(pid, resource.RLIMIT_AS, used + dice.choice([0, 0, 1, 16]) * 2**20)


def _starve(pids, shortage, dice):
    struck = False
    with contextlib.ExitStack() as limits:
        for pid in pids:
            with contextlib.suppress(ProcessLookupError, FileNotFoundError):
                limits.enter_context(shortage(pid, dice))
                struck = True
        yield struck


def _starve_collector(shortage, trial, dice):
    yield from _starve(trial.await_collectors(), shortage, dice)


def _starve_service(trial, dice):
    """Hooks inherit the limit, and a shell needs the numbers 10 and 11."""
    shortage = partial(_out_of_descriptors, fewest=0)
    yield from _starve([trial.site.service.process.pid], shortage, dice)


def _starve_ranks(order, trial, dice):
    pages = dice.sample(trial.pages, dice.randint(1, len(trial.pages)))
    for page in pages:
        page.orders |= order
    yield trial.surely(lambda: all(page.obeyed & order for page in pages))
    for page in pages:
        page.orders &= ~order
    trial.surely(lambda: not any(page.obeyed & order for page in pages))


def _kill_rank(trial, dice):
    pid = dice.choice(trial.pages).pid
    yield pid in trial.family() and _signal([pid], signal.SIGKILL)


def _order_death(order, trial, dice):
    page = dice.choice(trial.pages)
    page.fuse_ns = dice.randrange(1, 5_000_000)
    page.orders |= order
    trial.surely(lambda: not processes.is_alive(page.pid))
    yield bool(page.obeyed & order)


def _fill(place, trial, dice):
    """Some pages may be left, so that a write fails half way."""
    disk = trial.disks[place]
    room = os.statvfs(disk)
    size = (room.f_bavail - dice.choice([0, 0, 1, 8, 40])) * room.f_frsize
    try:
        filler = os.open(disk, os.O_TMPFILE | os.O_WRONLY)
    except OSError as error:
        assert error.errno == errno.EROFS
        yield False
        return
    with open(filler, "wb", buffering=0) as file:
        with contextlib.suppress(OSError):  # a collector was quicker
            file.write(bytes(max(0, size)))
        yield os.statvfs(disk).f_bavail <= 40


def _protect(place, trial, _dice):
    mounts.protect(trial.disks[place])
    yield not os.access(trial.disks[place], os.W_OK)
    mounts.remove(trial.disks[place])


def _remove(place, trial, _dice):
    directory = trial.disks[place] / place
    existed = directory.exists()
    shutil.rmtree(directory, ignore_errors=True)
    yield existed and os.access(trial.disks[place], os.W_OK)


def _step_clock(trial, dice):
    """A rank that is out of descriptors cannot see it."""
    offset = dice.choice([-1, 1]) * dice.choice([90, 3600, 400 * 86400])
    trial.set_clock(offset)
    yield trial.soon(lambda: abs(trial.pages[0].wall_s - time.time() - offset) < 45)


def _death(name, order):
    return Kind(name, partial(_order_death, order), 0, STEPS - 1, kills_rank=True)


def _of_directory(place):
    return [
        Kind(f"{place} full", partial(_fill, place), BEFORE, lasts=True),
        Kind(f"{place} read-only", partial(_protect, place), BEFORE, lasts=True),
        Kind(f"{place} removed", partial(_remove, place)),
    ]


def _of_resource(name, order, shortage):
    return [
        # From step 1 on, as MPI needs both to set up its connections.
        Kind(f"rank out of {name}", partial(_starve_ranks, order), 1, STEPS - 1, lasts=True),
        Kind(f"collector out of {name}", partial(_starve_collector, shortage), lasts=True),
    ]


KILL_RANK = Kind("rank killed", _kill_rank, 0, kills_rank=True)
TEAR_ROW = _death("rank killed in an update", ledger.DIE_IN_UPDATE)
STEP_CLOCK = Kind("clock stepped", _step_clock, 0, STEPS - 1)
OF_SERVICE = [
    Kind("service killed", _kill_service, BEFORE, lasts=True),
    Kind("service out of descriptors", _starve_service, BEFORE, lasts=True),
]
KINDS = [
    Kind("collector killed", _kill_collector),
    Kind("collector stopped", _stop_collector, lasts=True),
    Kind("collector replaced", _replace_collector),
    KILL_RANK,
    _death("rank killed in its calls", ledger.DIE_IN_CALLS),
    TEAR_ROW,
    *_of_directory("runtime"),
    *_of_directory("store"),
    *_of_resource("descriptors", ledger.USE_UP_DESCRIPTORS, _out_of_descriptors),
    *_of_resource("addresses", ledger.USE_UP_ADDRESSES, _out_of_addresses),
    STEP_CLOCK,
    *OF_SERVICE,
]
