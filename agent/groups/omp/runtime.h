/* The OpenMP runtime that a piece of code would have called without us. A process can have several:
 * Python's packages each bring their own, and load it with RTLD_LOCAL. */
#pragma once

#include "agent/groups/omp/entries.h"
#include "agent/groups/traced.h"

struct runtime {
#define RUNTIME_MEMBER(name, words) word(*name) PARAMETERS(words);
    ALL_ENTRIES(RUNTIME_MEMBER)
    bool may_cancel;
    bool has_ompt; /* LLVM's or Intel's: it has libgomp's names too, but tells of all by itself */
};

/* Set if there is one in the global scope, which then serves all code. */
extern const struct runtime *runtime_global __attribute__((visibility("hidden")));

/* If there is none, the process ends as the loader would have ended it. It keeps errno. */
const struct runtime *runtime_look_up(uintptr_t code);

ALWAYS_INLINE const struct runtime *runtime_of(uintptr_t code)
{
    const struct runtime *runtime = load_acquire(&runtime_global);
    return likely(runtime) ? runtime : runtime_look_up(code);
}

/* The one whose team the thread is in. It serves calls that code has ended with a jump to. */
extern __thread const struct runtime *runtime_at_work
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

#define CALLER ((uintptr_t)__builtin_return_address(0))

/* Defines a wrapper whose statements follow, and see `runtime`: that of the address `code`. A
 * runtime with OMPT is jumped to instead, so that it sees the true caller. */
#define WRAPPER(name, words, code, ...)                   \
    EXPORT word name PARAMETERS(words);                   \
    EXPORT word name PARAMETERS(words)                    \
    {                                                     \
        const struct runtime *runtime = runtime_of(code); \
        if (runtime->has_ompt)                            \
            return runtime->name ARGUMENTS(words);        \
        __VA_ARGS__                                       \
    }
