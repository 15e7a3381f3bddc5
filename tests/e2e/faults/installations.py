"""The installation under test, a newer release of it, and copies that a trial may change."""

import os
import re
import shlex
import shutil
import subprocess

from toolchain import faketime_library


def fake_clock(offset_file):
    """The variables with which a process has the wall clock that the file says."""
    return {
        "LD_PRELOAD": faketime_library(),
        "FAKETIME_TIMESTAMP_FILE": offset_file,
        "FAKETIME_NO_CACHE": 1,
        "FAKETIME_DONT_FAKE_MONOTONIC": 1,
    }


class Releases:
    """The newer one is the same code under a higher version number, as no later release exists."""

    def __init__(self, prefix, directory):
        self.current, self.newer = directory / "current", directory / "newer"
        shutil.copytree(prefix, self.current, symlinks=True)
        said = subprocess.check_output([prefix / "bin/perfd-wrap", "--version"])
        version = said.split()[1]
        higher = re.sub(rb"^\d", b"9", version)
        self.changed = []
        for path in self.current.rglob("*"):
            if path.is_file() and not path.is_symlink() and os.access(path, os.X_OK):
                name = path.relative_to(self.current)
                (self.newer / name).parent.mkdir(parents=True, exist_ok=True)
                (self.newer / name).write_bytes(
                    path.read_bytes().replace(version + b"\0", higher + b"\0")
                )
                shutil.copymode(path, self.newer / name)
                self.changed.append(name)


class Installation:
    def __init__(self, releases, prefix):
        self._releases, self.prefix = releases, prefix
        self._moved = {}
        shutil.copytree(releases.current, prefix, symlinks=True, copy_function=os.link)

    def give_daemons(self, variables):
        """A collector inherits no variables, so a script takes its place and sets them."""
        script, daemon = self.prefix / "bin/perfd", self.prefix / "daemon/perfd"
        daemon.parent.mkdir()
        self._moved[script] = script.rename(daemon)
        settings = shlex.join(f"{name}={value}" for name, value in variables.items())
        script.write_text(f'#!/bin/sh\nexport {settings}\nexec {shlex.quote(str(daemon))} "$@"\n')
        script.chmod(0o755)

    def upgrade(self):
        """File by file, as a package manager does."""
        for name in self._releases.changed:
            os.link(self._releases.newer / name, self.prefix / "next")
            path = self.prefix / name
            os.replace(self.prefix / "next", self._moved.get(path, path))
