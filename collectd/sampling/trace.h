/* Call stacks as addresses in files, from when they are unwound until they are named. */
#pragma once

#include "collectd/sampling/space.h"

#define TRACE_DEPTH 200

struct sample {
    bool is_main_thread;
    uint64_t time;   /* monotonic nanoseconds */
    uint64_t weight; /* the nanoseconds or events that it stands for */
    struct machine machine;
};

struct trace_frame {
    struct module *module; /* NULL for code in no file */
    uint64_t address;      /* within the instruction that runs, or that made the call */
};

/* All samples with one stack. */
struct trace {
    uint64_t samples, weight;
    bool is_main_thread;
    bool is_whole;  /* it reaches the thread's first function */
    bool after_mpi; /* the thread was last seen in MPI, and this stack is too short to tell */
    unsigned depth;
    struct trace_frame frames[]; /* the innermost first */
};

/* All zeros is none. */
struct traces {
    struct map all;
    size_t bytes;
};

/* Unwinds the sample, which spends its registers. *in_mpi is the thread's own, and carries what
 * one sample knows over to the next. False if there is no room for it. */
bool traces_add(struct traces *traces, struct space *space, struct sample *sample, bool *in_mpi);

void traces_clear(struct traces *traces);
