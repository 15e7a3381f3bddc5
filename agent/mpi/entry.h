/* The exported MPI names. They know no ABI: every MPI argument is an integer or a pointer, so they
 * hand on machine words, to a wrapper for the library that is loaded or straight to the library. */
#pragma once

#include "agent/mpi/call.h"

/* Fills in an entry at its first use. False, with one line said, if no library has the name. */
bool entry_bind(struct entry *entry, const char *name, enum call_id id);

/* Returned when there is nothing to call. In every MPI it is an error. */
#define ENTRY_FAILED 1

#define ENTRY_START(entry, name, id)                                            \
    if (unlikely(!load_acquire(&entry.next)) && !entry_bind(&entry, #name, id)) \
        return ENTRY_FAILED;                                                    \
    struct origin origin = ORIGIN(&entry)

/* `parameters` and `arguments` are lists in brackets. MPI_X goes on to the next MPI_X, and PMPI_X
 * to the next PMPI_X, so that another tool sees each call as it would without us. */
#define C_ENTRY_BODY(entry, name, id, parameters, arguments, wrapper_parameters, \
                     wrapper_arguments)                                          \
    ENTRY_START(entry, name, id);                                                \
    if (unlikely(!entry.wrappers.general))                                       \
        return ((int(*) parameters)entry.next)arguments;                         \
    return ((int(*) wrapper_parameters)entry.wrappers.general)wrapper_arguments

#define C_ENTRY(name, id, parameters, ...)                      \
    EXPORT int name parameters;                                 \
    EXPORT int name parameters                                  \
    {                                                           \
        static struct entry entry;                              \
        C_ENTRY_BODY(entry, name, id, parameters, __VA_ARGS__); \
    }

/* For a call with a direct wrapper. The name only jumps, so both ways see the program's frame. */
#define DIRECT_ENTRY(name, id, parameters, arguments, ...)                                \
    static NOINLINE int general_##name parameters;                                        \
    struct entry entry_##name = {.wrappers.direct = (function)general_##name};            \
    static NOINLINE int general_##name parameters                                         \
    {                                                                                     \
        C_ENTRY_BODY(entry_##name, name, id, parameters, arguments, __VA_ARGS__);         \
    }                                                                                     \
    EXPORT int name parameters;                                                           \
    EXPORT int name parameters                                                            \
    {                                                                                     \
        return ((int(*) parameters)load_acquire(&entry_##name.wrappers.direct))arguments; \
    }

/* The binding ends up in a C entry, which records the call. This tells it who called, and which
 * call was meant, since bindings make others of their own. */
#define FORTRAN_ENTRY(name, id, parameters, arguments)         \
    EXPORT int name parameters;                                \
    EXPORT int name parameters                                 \
    {                                                          \
        static struct entry entry;                             \
        ENTRY_START(entry, name, id);                          \
        struct binding outer = binding_push(id, &origin);      \
        int result = ((int(*) parameters)entry.next)arguments; \
        call_binding = outer;                                  \
        return result;                                         \
    }
