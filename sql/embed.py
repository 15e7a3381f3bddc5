"""Turns .sql files into C strings: embed.py OUTPUT.c OUTPUT.h FILE...

reports/by-rank.sql becomes `const char sql_reports_by_rank[]`.
"""
import re
import sys
from pathlib import Path


def main(source: str, header: str, *files: str) -> None:
    definitions = [f'#include "{Path(header).name}"']
    declarations = ["#pragma once"]
    for file in map(Path, files):
        name = re.sub(r"\W", "_", f"sql_{file.parent.name}_{file.stem}")
        text = "".join(f"\\x{byte:02x}" for byte in file.read_bytes())
        declarations.append(f"extern const char {name}[];")
        definitions.append(f'const char {name}[] = "{text}";')
    Path(source).write_text("\n".join(definitions) + "\n")
    Path(header).write_text("\n".join(declarations) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
