/* Finds the loops that the source has, while a function's statements are still in its order.
 * A loop is then a run of statements from a nameless label to the last jump back to it. Unlike a
 * cycle of the flow graph, that run includes what leads up to a "break" or "return". */
#pragma once

#include "cli/cc/plugin/gcc.h"

struct source_loop {
    gimple *first, *last;
    gimple *head; /* what makes it a loop: the label, or an OpenMP construct */
    location_t location;
};

/* The outermost loops among the statements themselves, not counting one with the head `known`. */
std::vector<source_loop> loops_among(gimple_seq statements, const gimple *known);

/* The sequences within a statement in which loops can be timed. */
std::vector<gimple_seq *> sequences_within(gimple *statement);
