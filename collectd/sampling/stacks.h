/* A process's sampled call stacks as a tree of functions, of bounded size. */
#pragma once

#include "collectd/sampling/function.h"

struct amount {
    uint64_t samples, weight;
};

static inline void amount_add(struct amount *sum, struct amount more)
{
    sum->samples += more.samples;
    sum->weight += more.weight;
}

struct stack {
    uint32_t id;     /* from 1, and the same for as long as it is in the tree */
    uint32_t parent; /* a place in the array, from 1; 0 for an outermost function */
    const struct function *function;
    bool in_mpi;
    struct amount own; /* the samples that end here */
};

/* A parent comes before its children. All zeros is an empty tree. */
struct stacks {
    ARRAY(struct stack) all;
    struct map places; /* by parent and function */
    uint32_t last_id;
};

struct stack_step {
    const struct function *function;
    bool in_mpi;
};

/* `steps` has the outermost function first, and at least one. */
void stacks_add(struct stacks *stacks, const struct stack_step *steps, size_t count,
                struct amount amount);

/* The heaviest part of the tree, in about `limit` rows. What is cut from beneath a row is added
 * up in an `(other)` there. */
struct stacks stacks_pruned(const struct stacks *stacks, size_t limit);

void stacks_clear(struct stacks *stacks);
