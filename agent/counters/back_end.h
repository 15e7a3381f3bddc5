/* The two ways to read a bank of terms: from the kernel, and through PAPI. */
#pragma once

#include <sys/types.h>

#include "agent/counters/term.h"

/* One term, as it is counted for one thread. */
struct dial {
    int fd; /* or -1 */
    uint64_t id, checked_at;
    const struct perf_event_mmap_page *page; /* if the CPU's counter can be read without a call */
    uint64_t raw, enabled, running;          /* at the last reading */
};

/* Some terms with their dials and their counts, which go on across a new opening. */
struct bank {
    const struct term *terms;
    struct dial *dials;
    struct reading *readings;
    size_t size;
};

/* Who reads a bank. */
enum reader {
    READER_OWNER, /* the thread that it counts */
    READER_ANY,
};

struct back_end {
    /* With `inherits`, the threads that this one starts from now on are counted along with it. */
    int (*open)(struct bank bank, pid_t thread, bool inherits, struct error *why);
    /* Brings the counts up to date. False if the dials are gone, and must be opened anew.
     * Passing the bank itself would stall on the stores that have just made it. */
    bool (*read)(const struct bank *bank, enum reader reader);
    void (*close)(struct bank bank);
};

#pragma GCC visibility push(hidden)
extern const struct back_end kernel_back_end, component_back_end;
#pragma GCC visibility pop

/* For so many ticks after it has made sure of a descriptor, its owner reads it unchecked. */
extern uint64_t kernel_trust_ticks __attribute__((visibility("hidden")));

/* Whether the CPU can count all these terms at once. */
bool kernel_has_room(const struct term *terms, size_t count);

/* The events of one of PAPI's components. */
struct component_set {
    int id, component;
};

#define COMPONENT_SET_EMPTY ((struct component_set){PAPI_NO_SET, -1})

/* Returns 1, or 0 if the event is of another component than those in the set. It loads PAPI. */
int components_add(struct component_set *set, const char *name, struct error *why);
int components_start(struct component_set *set, struct error *why);
