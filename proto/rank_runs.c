#include "proto/rank_runs.h"

#include <stdlib.h>

static bool extend(struct rank_run *run, int32_t rank)
{
    if (run->count == 1)
        run->step = rank - run->first;
    else if (rank != run->first + (int64_t)run->step * run->count)
        return false;
    run->count++;
    return true;
}

static bool start_run(struct rank_runs *runs, int32_t rank)
{
    if (runs->count == runs->room) {
        uint32_t room = 2 * runs->room + 1;
        struct rank_run *items = reallocarray(runs->items, room, sizeof *items);
        if (!items)
            return false;
        runs->items = items;
        runs->room = room;
    }
    runs->items[runs->count++] = (struct rank_run){.first = rank, .count = 1, .place = runs->size};
    return true;
}

bool rank_runs_add(struct rank_runs *runs, int32_t rank)
{
    if (!(runs->count && extend(&runs->items[runs->count - 1], rank)) && !start_run(runs, rank))
        return false;
    runs->size++;
    return true;
}

void rank_runs_clear(struct rank_runs *runs)
{
    free(runs->items);
    *runs = (struct rank_runs){0};
}

const struct rank_run *rank_runs_search(const struct rank_runs *runs, uint32_t place)
{
    uint32_t low = 0, high = runs->count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (runs->items[middle].place <= place)
            low = middle;
        else
            high = middle;
    }
    return &runs->items[low];
}
