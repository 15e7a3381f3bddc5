/* What the kernel knows of how a process fares: its wait for CPUs, its I/O and its memory. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Since the watch began, which for a rank is after MPI_Init. All zeros is "nothing known". */
struct usage {
    double watched_s;
    double cpu_s; /* of all threads */

    /* Of whichever thread wanted a CPU longest between two readings. */
    bool has_queue;
    double running_s, queued_s;

    uint32_t threads; /* the most that were busy at once */
    char cpus[512];   /* where those may run, such as "0-3,8"; empty if unknown */

    bool has_io;
    uint64_t read_bytes, write_bytes;

    /* The rise of the high-water mark after the first quarter, and in the flattest other one. */
    bool has_growth;
    uint64_t growth_bytes, least_growth_bytes;

    bool has_groups;
    char groups[96]; /* the trace groups that were on */
};
