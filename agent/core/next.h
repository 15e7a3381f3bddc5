/* The function that a wrapper stands in front of. Each library with wrappers links this code for
 * itself, since "next" means after the library that asks. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/macros.h"

struct next {
    void *address;
    const char *name;
    const char *version; /* of the symbol; NULL for the default */
};

/* Defines `variable`, and has it looked up when the library is loaded. Later that would be unsafe:
 * in a signal handler, or while the program holds a text from dlerror, which dlsym frees. */
#define NEXT_DEFINE(variable, name, version)                          \
    static struct next variable;                                      \
    __attribute__((constructor)) static void prepare_##variable(void) \
    {                                                                 \
        next_prepare(&variable);                                      \
    }                                                                 \
    static struct next variable = {NULL, name, version}

void next_prepare(struct next *next);

/* Also finds what was loaded late, or with RTLD_LOCAL, and keeps that library loaded. If there is
 * none, the process ends as the loader would have ended it. It keeps errno.
 *
 * NULL only if the thread is inside a look-up already, as when dlsym calls calloc. */
void *next_find(struct next *next);

ALWAYS_INLINE void *next_address(struct next *next)
{
    void *address = load_relaxed(&next->address);
    return likely(address) ? address : next_find(next);
}

/* For a wrapper that is declared by the name of what it wraps, after NEXT_OF(name). */
#define NEXT_OF(name) NEXT_DEFINE(next_##name, #name, NULL)
#define NEXT(name) ((__typeof__(&name))next_address(&next_##name))

/* dlsym, or dlvsym with a version; but NULL for a function of perfd's. */
void *next_in(void *handle, const char *name, const char *version);

/* The name's definition in any loaded library but perfd's, or NULL. That library stays loaded. */
void *next_in_any_library(const char *name);

/* True for the agent, and for the libraries that are installed with it. */
bool next_is_ours(const void *address);

struct code_range {
    uintptr_t start, size;
};

/* That of the library that asks. */
struct code_range next_own_code(void);

static inline bool next_is_own_code(uintptr_t address)
{
    struct code_range own = next_own_code();
    return address - own.start < own.size;
}
