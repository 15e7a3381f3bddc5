/* Whose turn it is: a heap of strands, by the time of their next events. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct turn {
    int64_t time_ns;
    size_t strand;
};

struct turns {
    struct turn *items; /* with room for every strand; the earliest is first */
    size_t count;
};

static inline void turns_add(struct turns *turns, struct turn turn)
{
    size_t at = turns->count++;
    for (; at > 0 && turn.time_ns < turns->items[(at - 1) / 2].time_ns; at = (at - 1) / 2)
        turns->items[at] = turns->items[(at - 1) / 2];
    turns->items[at] = turn;
}

/* At equal times the new turn stays first, so that a strand's events of one moment stay together.
 */
static inline void turns_replace_first(struct turns *turns, struct turn turn)
{
    struct turn *items = turns->items;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < turns->count; at = child) {
        child += child + 1 < turns->count && items[child + 1].time_ns < items[child].time_ns;
        if (turn.time_ns <= items[child].time_ns)
            break;
        items[at] = items[child];
    }
    items[at] = turn;
}

static inline void turns_remove_first(struct turns *turns)
{
    turns_replace_first(turns, turns->items[--turns->count]);
}
