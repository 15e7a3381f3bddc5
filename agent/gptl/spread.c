#include "agent/gptl/spread.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define PER_MESSAGE 32

/* Of a fixed size, so that a rank without memory can still take its turn. */
struct message {
    uint32_t count; /* below PER_MESSAGE in the last */
    bool has_threads, is_partial;
    struct spread items[PER_MESSAGE];
};

static struct spread *append(struct spreads *spreads, const char *name, uint64_t key)
{
    if (spreads->count == spreads->capacity) {
        size_t capacity = MAX(2 * spreads->capacity, PER_MESSAGE);
        struct spread *items = realloc(spreads->items, capacity * sizeof *items);
        if (!items)
            return NULL;
        spreads->items = items;
        spreads->capacity = capacity;
    }
    if (!map_put(&spreads->places, key, map_value_of((int)spreads->count)))
        return NULL;
    struct spread *spread = memset(&spreads->items[spreads->count++], 0, sizeof *spread);
    memcpy(spread->name, name, sizeof spread->name);
    return spread;
}

/* A new one has no ranks. NULL, with the loss noted, without memory. */
static struct spread *find_or_add(struct spreads *spreads, const char *name)
{
    uint64_t key = hash_text(HASH_START, name);
    for (void *place; (place = map_get(&spreads->places, key)); key++) {
        if (strcmp(spreads->items[map_int_of(place)].name, name) == 0)
            return &spreads->items[map_int_of(place)];
    }
    struct spread *spread = append(spreads, name, key);
    spreads->is_partial |= !spread;
    return spread;
}

static void widen(struct range *range, struct range more)
{
    if (!more.is_known)
        return;
    if (!range->is_known || more.least.value < range->least.value)
        range->least = more.least;
    if (!range->is_known || more.most.value > range->most.value)
        range->most = more.most;
    range->is_known = true;
}

static struct range range_of(struct extreme only)
{
    return (struct range){!isnan(only.value), only, only};
}

static void add_own_timer(struct spreads *spreads, const struct timer *timer, int rank, int thread)
{
    struct spread *spread = find_or_add(spreads, timer->name);
    if (!spread)
        return;
    struct totals totals = timer_totals(timer);
    widen(&spread->seconds, range_of((struct extreme){totals_seconds(&totals), rank, thread}));
    for (size_t i = 0; i < columns_count(); i++)
        widen(&spread->columns[i],
              range_of((struct extreme){columns_value(i, &totals), rank, thread}));
    spread->estimated |= totals.counts.estimated;
    spread->ranks = 1;
    spread->calls += timer->watch.laps.calls;
    spread->still_on += timer->watch.started != 0;
    spread->mean_s = spread->seconds.most.value;
}

/* The squares are joined by their means, which loses no precision when times are nearly equal. */
static void add_spread(struct spreads *spreads, const struct spread *more)
{
    struct spread *spread = find_or_add(spreads, more->name);
    if (!spread)
        return;
    widen(&spread->seconds, more->seconds);
    for (size_t i = 0; i < MOST_COLUMNS; i++)
        widen(&spread->columns[i], more->columns[i]);
    spread->estimated |= more->estimated;
    double gap = more->mean_s - spread->mean_s;
    double share = (double)more->ranks / (double)(spread->ranks + more->ranks);
    spread->squares += more->squares + gap * gap * share * (double)spread->ranks;
    spread->mean_s += gap * share;
    spread->ranks += more->ranks;
    spread->calls += more->calls;
    spread->still_on += more->still_on;
}

static void receive_from(struct spreads *spreads, const struct ranks *ranks, int rank)
{
    struct message message;
    do {
        if (!ranks_receive(ranks, rank, &message, sizeof message)) {
            spreads->is_partial = true;
            return;
        }
        spreads->has_threads |= message.has_threads;
        spreads->is_partial |= message.is_partial;
        for (uint32_t i = 0; i < message.count; i++)
            add_spread(spreads, &message.items[i]);
    } while (message.count == PER_MESSAGE);
}

static void send_to(struct spreads *spreads, const struct ranks *ranks, int rank)
{
    struct message message = {.has_threads = spreads->has_threads,
                              .is_partial = spreads->is_partial};
    for (size_t sent = 0; sent <= spreads->count; sent += PER_MESSAGE) {
        message.count = (uint32_t)MIN(spreads->count - sent, PER_MESSAGE);
        for (uint32_t i = 0; i < message.count; i++)
            message.items[i] = spreads->items[sent + i];
        spreads->is_partial |= !ranks_send(ranks, rank, &message, sizeof message);
    }
}

void spreads_gather(struct spreads *spreads, const struct crew *crew, const struct ranks *ranks)
{
    spreads->has_threads = crew->count > 1;
    CREW_FOREACH (timers, crew) {
        TIMERS_FOREACH (timer, timers)
            add_own_timer(spreads, timer, ranks->own, timers->thread);
    }
    /* A rank hears from those that differ from it in a bit below its lowest, and then reports. */
    for (int64_t bit = 1; bit < ranks->count; bit *= 2) {
        if (ranks->own & bit) {
            send_to(spreads, ranks, (int)(ranks->own - bit));
            return;
        }
        if (ranks->own + bit < ranks->count)
            receive_from(spreads, ranks, (int)(ranks->own + bit));
    }
}

void spreads_clear(struct spreads *spreads)
{
    free(spreads->items);
    map_clear(&spreads->places);
}
