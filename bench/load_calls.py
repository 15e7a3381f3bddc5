"""The system calls that reach a store, as strace sees them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# By a part of the call's name. The first that fits counts.
KINDS = {
    "rename": "renames", "mkdir": "mkdirs", "unlink": "removals", "rmdir": "removals",
    "getdents": "directory reads", "stat": "stats", "access": "stats", "open": "opens",
    "write": "writes", "read": "reads", "sync": "syncs", "utime": "touches",
}
_WATCHED = "%file,%fstat,getdents64,read,pread64,write,pwrite64,fsync,fdatasync"
_LINE = re.compile(r"(\w+)\((.*)\) += (-?\d+)")


@dataclass(frozen=True)
class Call:
    kind: str
    arguments: str
    result: int


def watching(logs: Path) -> list[str]:
    """Goes before a command. `logs` is an empty directory."""
    return ["strace", "-ff", "--seccomp-bpf", "-qq", "-y", "-s", "0", "-e", _WATCHED,
            "-o", f"{logs}/calls"]


def calls_on(store: Path, logs: Path) -> Iterator[Call]:
    for log in logs.iterdir():
        with log.open(errors="replace") as lines:
            for line in lines:
                if str(store) in line and (match := _LINE.match(line)):
                    name, arguments, result = match.groups()
                    kind = next((kind for part, kind in KINDS.items() if part in name), name)
                    kind = "creates" if "O_CREAT" in arguments else kind
                    yield Call(kind, arguments, int(result))
