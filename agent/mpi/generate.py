"""Makes the MPI layer's repetitive code from one table.

generate.py calls.txt call_ids.h entries.c wrappers.c
"""
import re
import sys
from pathlib import Path

from actions import traced
from table import Call, read_calls

# The C type of each parameter that an action may use. COUNT is int, or MPI_Count in a _c call.
TYPES = {
    "COUNT": "count scount rcount",
    "const COUNT *": "scounts rcounts",
    "MPI_Count": "each",
    "MPI_Datatype": "type stype rtype",
    "const MPI_Datatype *": "stypes rtypes",
    "int": "dest source tag stag root target level parts n",
    "int *": "flag index done indices",
    "void *": "sbuf rbuf session",
    "MPI_Comm": "comm",
    "MPI_Comm *": "newcomm oldcomm",
    "MPI_Win": "window",
    "MPI_Win *": "oldwindow newwindow",
    "const char *": "label",
    "word": "file",
    "MPI_Request": "pending",
    "MPI_Request *": "request requests",
    "MPI_Status *": "status statuses",
    "MPI_Message *": "message",
}
TYPE_OF = {name: c_type for c_type, names in TYPES.items() for name in names.split()}

# Fortran adds ierror, and the length of each of at most two strings.
FORTRAN_EXTRA_WORDS = 3


def fortran_names(call: Call) -> list[str]:
    """The linker's names for mpif.h, `use mpi` and `use mpi_f08`, as Linux compilers spell them."""
    kinds = ["_f08"] + ["_f08ts"] * any("buf" in name for name in call.parameters)
    if call.large:
        kinds = [kind + "_large" for kind in kinds]
    else:
        kinds += [""] + ["_cptr"] * ("cptr" in call.forms)
    return [f"mpi_{call.base.lower()}{kind}_" for kind in kinds]


def call_ids(calls: list[Call]) -> str:
    names = "".join(f"    CALL_{call.name},\n" for call in calls)
    direct = f"#define DIRECT_CALLS {sum('hot' in call.forms for call in calls)}\n"
    return f"#pragma once\nenum call_id {{\n{names}    CALLS\n}};\n{direct}"


def call_facts(call: Call) -> str:
    flags = {
        "starts_mpi": call.action.starts_mpi,
        "runs_callbacks": "attr" in call.forms,
        "is_io": call.name.startswith("File_"),
    }
    fields = "".join(f", .{flag} = true" for flag, value in flags.items() if value)
    return (
        f'    {{.region = {{.name = "MPI_{call.name}", .group = "mpi"}}, '
        f".base = CALL_{call.base}{fields}}},\n"
    )


def word_lists(words: int, first_parameter: str = "", first_argument: str = "") -> str:
    """A list of parameters and the matching arguments, each in brackets."""
    parameters = filter(None, [first_parameter, *(f"word a{i}" for i in range(words))])
    arguments = filter(None, [first_argument, *(f"a{i}" for i in range(words))])
    return f"({', '.join(parameters) or 'void'}), ({', '.join(arguments)})"


def entries(calls: list[Call]) -> str:
    text = '#include "agent/mpi/entry.h"\n\nstruct call_facts call_facts[CALLS] = {\n'
    text += "".join(map(call_facts, calls)) + "};\n\n"
    for call in calls:
        words = len(call.parameters)
        lists = f"{word_lists(words)}, {word_lists(words, 'const struct origin *', '&origin')}"
        kind = "DIRECT_ENTRY" if "hot" in call.forms else "C_ENTRY"
        text += f"{kind}(MPI_{call.name}, CALL_{call.name}, {lists})\n"
        text += f"C_ENTRY(PMPI_{call.name}, CALL_{call.name}, {lists})\n"
        lists = word_lists(words + FORTRAN_EXTRA_WORDS)
        for name in fortran_names(call):
            text += f"FORTRAN_ENTRY({name}, CALL_{call.base}, {lists})\n"
    return text


def declare(call: Call, code: str) -> list[tuple[str, str]]:
    """Each parameter's type and name. Those that the code does not mention are plain words."""
    used = set(re.findall(r"\w+", code))
    count = "MPI_Count" if call.large else "int"
    return [
        (TYPE_OF[name].replace("COUNT", count) if name in used else "word", name)
        for name in call.parameters
    ]


def check_against_header(call: Call, parameters: list[tuple[str, str]]) -> str:
    """Has the compiler compare the number and types of parameters with mpi.h."""
    arguments = ", ".join("0" if c_type == "word" else name for c_type, name in parameters)
    check = f"    (void)sizeof(PMPI_{call.name}({arguments}));\n"
    return f"#if MPI_VERSION >= 4\n{check}#endif\n" if "v4" in call.forms else check


def file_steps(call: Call) -> tuple[str, str]:
    """What goes before and after one of MPI-IO's calls, to count it for its file."""
    if "file" not in call.parameters:
        return "", ""
    opens, closes = call.name == "File_open", call.name == "File_close"
    handle = "(word)*(MPI_File *)file"
    if opens:
        step = f"open(&of_file, (const char *)name, result == MPI_SUCCESS ? {handle} : 0)"
    elif moves := re.match("File_i?(read|write)", call.name):
        is_half = call.base.endswith("_begin" if moves[1] == "read" else "_end")
        step = f"move(&of_file, FILE_{moves[1].upper()}S, {int(not is_half)})"
    else:
        step = "other(&of_file)"
    known = "0" if opens else f"file ? {handle} : 0" if closes else "file"
    return (
        f"struct mpi_file_call of_file = mpi_files_begin(call.span.path, {known});",
        f"mpi_files_{step};",
    )


def collective_steps(call: Call) -> tuple[str, str]:
    """What counts a collective call ahead of it, and what traces it afterwards."""
    if "coll" not in call.forms:
        return "", ""
    root = "root" if "root" in call.parameters else "NO_ROOT"
    if call.name in ("Win_free", "File_close"):
        handle = "freed"
    else:
        handle = next(name for name in ("comm", "window", "file") if name in call.parameters)
    turn = f"call_take_turn(&call, (word){handle}, {root})"
    before = f"__attribute__((unused)) struct turn turn = {turn};"
    if handle != "comm":
        return before, ""
    facts = f"&call, comm, turn, {root}, {call.action.bytes}"
    if call.base.endswith("_init"):
        return before, traced(f"traced_plan_collective({facts}, *request)")
    return before, traced(f"traced_collective({facts}, {{request}})")


def hint_step(call: Call) -> str:
    is_turn = "coll" in call.forms and not call.base.endswith("_init")
    hint = "awaited_turn(turn)" if is_turn else call.action.hint
    return f"hint_set((word)*request, {hint});" if hint and call.makes_request else ""


def wrapper(call: Call) -> str:
    action = call.action
    take_turn, trace_turn = collective_steps(call)
    unrecorded, before, after, always, trace_before, trace_always = steps = [
        code.format(*call.arguments, request="request" if call.makes_request else "NULL")
        for code in (
            action.unrecorded,
            take_turn + action.before,
            hint_step(call) + action.after,
            action.always,
            action.trace_before,
            action.trace_always + trace_turn,
        )
    ]
    if "sync" in call.forms:
        before += f'SYNC_BEFORE("MPI_{call.name}", CALL_{call.name}, comm)'
    parameters = declare(call, " ".join(steps))
    file_before, file_after = file_steps(call)
    before, always = before + file_before, always + file_after
    declarations = "".join(f", {c_type} {name}" for c_type, name in parameters)
    types = ", ".join(c_type for c_type, _ in parameters) or "void"
    forward = f"((int (*)({types}))origin->entry->next)({', '.join(call.parameters)})"
    arguments = "".join(f", {name}" for name in call.parameters)
    opening = f"(&call, CALL_{call.name}, origin)"
    timed = f"call_enter{opening}; result = {forward}; call_leave(&call);"
    # Each way has its own copy of the call, so that a sample holds no mispredicted branch of ours.
    paced = f"""if (call_enter_untimed{opening}) {{
        result = {forward}; call_leave_untimed(&call);
    }} else {{
        call_enter{opening}; result = {forward}; call_leave_paced(&call);
    }}"""

    def recorded(timing: str) -> str:
        return f"""\
    __attribute__((unused)) struct mpi_thread *own = mpi_of(call.thread);
    {before}
    int result;
    {timing}
    if (likely(result == MPI_SUCCESS)) {{ {after} }}
    {always}"""

    general = f"""
static NOINLINE int wrap_{call.name}(const struct origin *origin{declarations})
{{
{check_against_header(call, parameters)}    {unrecorded}
    struct call call;
    if (unlikely(!call_begin(&call, CALL_{call.name}, origin)))
        return {forward};
    {trace_before}
{recorded(paced if "hot" in call.forms else timed)}
    {trace_always}
    return result;
}}
"""
    if "hot" not in call.forms:
        return general

    def direct(start: str, is_traced: bool, body: str) -> str:
        return f"""
static {start}_{call.name}({declarations.removeprefix(", ")})
{{
    const struct origin *origin = &ORIGIN(&entry_MPI_{call.name});
    struct call call;
    if (unlikely(!call_begin_known(&call, CALL_{call.name}, origin, {int(is_traced)})))
        return wrap_{call.name}(ORIGIN_COPY(origin){arguments});
    {unrecorded}
{body}
    return result;
}}
"""

    trace_always = trace_always.replace("&call", "KNOWN_CALL_COPY(call)")
    return (
        general
        + f'extern struct entry entry_MPI_{call.name} __attribute__((visibility("hidden")));'
        + direct("DIRECT int direct", False, recorded(paced))
        + direct("int direct_traced", True, f"{trace_before}\n{recorded(timed)}\n{trace_always}")
    )


def table_row(call: Call) -> str:
    kinds = ["wrap"] + ["direct", "direct_traced"] * ("hot" in call.forms)
    cells = [f"(function){kind}_{call.name}" for kind in kinds] + ["NULL"] * (3 - len(kinds))
    return f"    {{{', '.join(cells)}}},\n"


def wrappers(calls: list[Call]) -> str:
    table = "".join(map(table_row, calls))
    return (
        '#include "agent/mpi/abi/wrapping.h"\n'
        + "".join(map(wrapper, calls))
        + f"\nconst struct wrappers abi_wrappers[CALLS] = {{\n{table}}};\n"
    )


def main(table: str, *outputs: str) -> None:
    calls = read_calls(Path(table))
    for make, output in zip((call_ids, entries, wrappers), outputs, strict=True):
        Path(output).write_text(make(calls))


if __name__ == "__main__":
    main(*sys.argv[1:])
