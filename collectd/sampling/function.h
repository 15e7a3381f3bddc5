/* The functions and lines that sampled addresses lie in. Only the writing thread asks. */
#pragma once

#include "collectd/sampling/trace.h"

/* There is one for each name and file in a module, and it lives as long as the module. */
struct function {
    const char *name;
    const char *object, *build_id; /* NULL and empty where it stands for no code */
    const char *file;              /* NULL where unknown, as is a line of 0 */
    int line;
};

/* These stand for what is no function of the program. */
extern const struct function function_other, function_perfd, function_threads, function_cut,
    function_mpi;

const struct function *function_at(const struct trace_frame *frame);

/* The MPI call, by its C name, whose entry point or wrapper holds the frame; or NULL. */
const struct function *function_mpi_call(const struct trace_frame *frame);

/* NULL where the file does not tell. It lives as long as the module. */
const char *function_line(const struct trace_frame *frame, int *line);
