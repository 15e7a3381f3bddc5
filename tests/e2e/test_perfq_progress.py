"""The progress bar. A configuration that is a FIFO holds perfq up for as long as a test likes."""

import os
import pty
import re
import select
import subprocess
from contextlib import suppress

import pytest

from processes import TIMEOUT
from synthetic_store import write_ring

BAR = rb"(\rWorking  \d+ s\x1b\[K)+"
WIPE = b"\r\x1b[K"


def read_until(terminal, word):
    """With no word, up to the end."""
    seen = b""
    with suppress(OSError):
        while not word or word not in seen:
            assert select.select([terminal], [], [], TIMEOUT)[0]
            seen += os.read(terminal, 4096)
    return seen


@pytest.mark.parametrize("output", ["terminal", "pipe", "file"])
def test_bar_is_wiped_before_the_report_and_its_warnings(box, output):
    write_ring(box.store)[1].unlink()
    expected = box.perfq("ranks", "--format", "csv")
    config, file = box.directory / "fifo", box.directory / "ranks.csv"
    os.mkfifo(config)
    ours, theirs = pty.openpty()
    env = {name: str(value) for name, value in {**box.env, "PERFD_CONFIG": config}.items()}
    with open(file, "wb") as opened:
        stdout = {"terminal": theirs, "pipe": subprocess.PIPE, "file": opened}[output]
        perfq = subprocess.Popen(
            ["perfq", "ranks", "--format", "csv"], stdout=stdout, stderr=theirs, env=env
        )
    os.close(theirs)
    seen = read_until(ours, b"Working")
    config.write_text((box.directory / "perfd.conf").read_text())
    seen += read_until(ours, None)
    os.close(ours)
    piped, _ = perfq.communicate()

    shown = re.sub(BAR + re.escape(WIPE), b"", seen).replace(b"\r\n", b"\n").decode()
    elsewhere = (piped or file.read_bytes()).decode()
    assert re.match(BAR, seen) and perfq.returncode == 0
    assert elsewhere + shown == expected.stdout + expected.stderr
