"""Joins the report's page, style and modules into C strings: bundle.py OUTPUT.c OUTPUT.h FILE...

The page's policy lets in only this script and this style, by their hashes.
"""
import base64
import hashlib
import re
import sys
from pathlib import Path

IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w-]+\.js)";$', re.MULTILINE)
EXPORT = re.compile(r"^export ((?:function|class|const) (\w+))", re.MULTILINE)
COMMENT = re.compile(r"^ */\*(?:(?!\*/).)*\*/\n", re.MULTILINE | re.DOTALL)


def link(name: str, sources: dict[str, str], linked: dict[str, str]) -> None:
    """Adds the module after those that it imports, each in a scope of its own."""
    if name in linked:
        return
    source = COMMENT.sub("", sources[name])
    for _, other in IMPORT.findall(source):
        link(other, sources, linked)
    exported = ", ".join(symbol for _, symbol in EXPORT.findall(source))
    body = EXPORT.sub(r"\1", IMPORT.sub(r'const \1 = modules["\2"];', source))
    linked[name] = f'modules["{name}"] = (() => {{\n{body}return {{{exported}}};\n}})();\n'


def digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def make_page(sources: dict[str, str]) -> str:
    linked: dict[str, str] = {}
    link("main.js", sources, linked)
    script = "const modules = {};\n" + "".join(linked.values())
    if re.search(r"</script|<!--", script, re.IGNORECASE):
        sys.exit("bundle.py: the script would end its own element")
    style = sources["style.css"]
    parts = {
        "SCRIPT": script, "SCRIPT_HASH": digest(script),
        "STYLE": style, "STYLE_HASH": digest(style),
    }
    return re.sub(r"@(\w+)@", lambda found: parts.get(found[1], found[0]), sources["page.html"])


def main(source: str, header: str, *files: str) -> None:
    page = make_page({Path(file).name: Path(file).read_text("utf-8") for file in files})
    definitions = [f'#include "{Path(header).name}"']
    declarations = ["#pragma once"]
    for name, part in zip(("page_before_data", "page_after_data"), page.split("@DATA@")):
        text = "".join(f"\\x{byte:02x}" for byte in part.encode())
        declarations.append(f"extern const char {name}[];")
        definitions.append(f'const char {name}[] = "{text}";')
    Path(source).write_text("\n".join(definitions) + "\n")
    Path(header).write_text("\n".join(declarations) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
