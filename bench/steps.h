/* One tiny piece of work, in the variants that bench/probes compares. */
#pragma once

#include "agent/api/perfd.h"

/* What a step may time its work as. */
struct label {
    const char *name;
    perfd_handle handle;
};

typedef void step(const struct label *label);

static inline __attribute__((always_inline, no_instrument_function)) void work(void)
{
    __asm__ volatile("" ::: "memory");
}

/* Instrumented functions. The first calls its hooks as perfd-cc has it, and the second through the
 * linker's stubs, as plain -finstrument-functions does. */
step step_direct, step_plain;
