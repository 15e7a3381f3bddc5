#include "collectd/sampling/stacks.h"

#include "support/cleanup.h"

#define MOST_IN_MEMORY 16384

/* The two (other) rows, outside MPI and inside, are made afresh at each pruning. They have the ids
 * that follow their parent's. */
#define ID_STEP 3

static struct stack *row(const struct stacks *stacks, uint32_t place)
{
    return &stacks->all.items[place - 1];
}

/* `id` is for a new row, and may be 0 for the next. */
static uint32_t find_or_add(struct stacks *stacks, uint32_t parent, struct stack_step step,
                            uint32_t id)
{
    uint64_t key = hash_spread((uintptr_t)step.function + step.in_mpi) + parent;
    const void *known = map_get(&stacks->places, key);
    if (known)
        return (uint32_t)map_int_of(known);
    if (step.function == &function_other)
        id = (parent ? row(stacks, parent)->id : 0) + 1 + step.in_mpi;
    else if (!id)
        id = stacks->last_id += ID_STEP;
    *array_push(&stacks->all) = (struct stack){id, parent, step.function, .in_mpi = step.in_mpi};
    must_put(&stacks->places, key, map_value_of((int)stacks->all.count));
    return (uint32_t)stacks->all.count;
}

void stacks_add(struct stacks *stacks, const struct stack_step *steps, size_t count,
                struct amount amount)
{
    if (stacks->all.count >= MOST_IN_MEMORY) {
        struct stacks pruned = stacks_pruned(stacks, MOST_IN_MEMORY / 2);
        stacks_clear(stacks);
        *stacks = pruned;
    }
    uint32_t place = 0;
    for (size_t i = 0; i < count; i++)
        place = find_or_add(stacks, place, steps[i], 0);
    amount_add(&row(stacks, place)->own, amount);
}

static int heavier_first(const void *first, const void *second, void *weights)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    const uint64_t *weight = weights;
    return weight[a] != weight[b] ? (weight[a] < weight[b]) - (weight[a] > weight[b])
                                  : (a > b) - (a < b);
}

/* By place. A row weighs no more than its parent, so the heaviest form a tree. Half the limit is
 * left for the (other) rows. */
static bool *choose(const struct stacks *stacks, size_t limit)
{
    size_t count = stacks->all.count;
    AUTO_FREE uint64_t *weights = must_calloc(count + 1, sizeof *weights);
    AUTO_FREE uint32_t *order = must_calloc(count + 1, sizeof *order);
    for (uint32_t place = (uint32_t)count; place > 0; place--) {
        weights[place] += row(stacks, place)->own.weight;
        weights[row(stacks, place)->parent] += weights[place];
        order[place - 1] = place;
    }
    if (count > limit)
        qsort_r(order, count, sizeof *order, heavier_first, weights);
    bool *kept = must_calloc(count + 1, sizeof *kept);
    for (size_t i = 0; i < (count > limit ? (limit - 1) / 2 : count); i++)
        kept[order[i]] = true;
    return kept;
}

struct stacks stacks_pruned(const struct stacks *stacks, size_t limit)
{
    struct stacks pruned = {.last_id = stacks->last_id};
    AUTO_FREE bool *kept = choose(stacks, limit);
    /* By place: the new place of the row, or else of the nearest above it that is kept. */
    AUTO_FREE uint32_t *homes = must_calloc(stacks->all.count + 1, sizeof *homes);
    for (uint32_t place = 1; place <= stacks->all.count; place++) {
        const struct stack *old = row(stacks, place);
        uint32_t above = homes[place] = homes[old->parent], into;
        if (!kept[place] && !old->own.samples)
            continue;
        if (kept[place]) {
            struct stack_step step = {old->function, old->in_mpi};
            into = homes[place] = find_or_add(&pruned, above, step, old->id);
        } else {
            into =
                find_or_add(&pruned, above, (struct stack_step){&function_other, old->in_mpi}, 0);
        }
        amount_add(&row(&pruned, into)->own, old->own);
    }
    return pruned;
}

void stacks_clear(struct stacks *stacks)
{
    free(stacks->all.items);
    map_clear(&stacks->places);
    *stacks = (struct stacks){0};
}
