"""The Debian packages, built from this tree and installed over a throwaway copy of the system."""

import os
import shutil
import subprocess

import pytest

from harness import needs_root
from toolchain import TOP

BUILD_TIMEOUT = 900

# Only the programs that the packages bring are on PATH, and nothing of the checkout is used.
INSTALL_AND_PROFILE = """
for top in usr etc var; do
    mkdir -p "upper/$top" "work/$top"
    mount -t overlay -o "lowerdir=/$top,upperdir=$PWD/upper/$top,workdir=$PWD/work/$top" - "/$top"
done
mount -t tmpfs tmpfs /run
dpkg --install ./*.deb >&2
perfd --check-config
mpirun.openmpi -n 4 perfd-wrap -q lmp -in melt.in -screen none -log none
perfq sql --format csv "SELECT sum(messages) FROM peers WHERE side = 'send'"
perfd-cc -u gcc twice.c -o twice && PERFD_QUIET=1 ./twice
perfq sql --format csv "SELECT calls FROM rollup WHERE name = 'once'"
test -e "$(awk '$1 == "optional" { print $2 }' /etc/slurm/plugstack.conf.d/perfd.conf)"
dpkg --purge perfd libperfd0 libperfd-dev >&2
"""


@needs_root
@pytest.mark.slow
def test_packages_are_lintian_clean_and_profile_lammps(box):
    source = box.directory / "perfd"
    shutil.copytree(TOP, source, ignore=shutil.ignore_patterns(".*", "build*", "__pycache__"))
    system = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "PERFD_CONFIG": None}
    # The other tests use an optimised build, and this one compiles much sooner without.
    options = f"nocheck noopt noautodbgsym parallel={len(os.sched_getaffinity(0))}"
    build = ["dpkg-buildpackage", "--no-sign"]
    box.run(*build, cwd=source, env={**system, "DEB_BUILD_OPTIONS": options}, timeout=BUILD_TIMEOUT)
    shutil.rmtree(source)
    (changes,) = box.directory.glob("*.changes")
    lintian = ["lintian", "--allow-root", "--fail-on=error,warning", changes]
    assert box.run(*lintian, env=system, timeout=BUILD_TIMEOUT).stdout == ""

    if subprocess.run(["unshare", "--mount", "true"]).returncode:
        pytest.skip("installing needs a mount namespace")
    shutil.copy(TOP / "examples/melt.in", box.directory)
    (box.directory / "twice.c").write_text("void once(void) {} int main() { once(); once(); }")
    script = ["unshare", "--mount", "sh", "-ec", INSTALL_AND_PROFILE]
    lines = box.run(*script, env=system, timeout=BUILD_TIMEOUT).stdout.splitlines()
    assert lines[0] == "/etc/perfd/perfd.conf is sound, and has 0 monitors."
    assert lines[2::2] == ["3720", "2"]
