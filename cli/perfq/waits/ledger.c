#include "cli/perfq/waits/ledger.h"

#include <stdlib.h>
#include <sys/param.h>

#include "sql/trace/replay/pending.h"

/* Any rank may be the last at a collective, so rows can grow with the square of the ranks. */
#define MANY_ROWS (1 << 17)
#define MOST_ROWS (1 << 18)

static uint64_t hash_of(struct wait_key key)
{
    uint64_t waiter = (uint64_t)(uint32_t)key.rank << 32 | (uint32_t)key.routine,
             cause = (uint64_t)(uint32_t)key.cause_rank << 32 | (uint32_t)key.cause_routine;
    return pending_key(pending_key(waiter, cause), key.kind);
}

static bool has_room_for(const struct ledger *ledger, int64_t wait_ns)
{
    return ledger->rows.count < MANY_ROWS ||
           (ledger->rows.count < MOST_ROWS && wait_ns > 4 * (ledger->total_ns / ledger->count));
}

void ledger_add(struct ledger *ledger, struct wait_key key, int64_t wait_ns)
{
    void *place = map_get(&ledger->places, hash_of(key));
    if (!place && key.cause_rank != WAIT_ANY && !has_room_for(ledger, wait_ns)) {
        ledger->folded++;
        key.cause_rank = WAIT_ANY;
        place = map_get(&ledger->places, hash_of(key));
    }
    if (!place) {
        place = must_put(&ledger->places, hash_of(key), map_value_of((int)ledger->rows.count));
        array_push(&ledger->rows)->key = key;
    }
    struct wait_row *row = &ledger->rows.items[map_int_of(place)];
    row->count++;
    row->total_ns += wait_ns;
    row->longest_ns = MAX(row->longest_ns, wait_ns);
    ledger->count++;
    ledger->total_ns += wait_ns;
}

static int longest_first(const void *left, const void *right)
{
    const struct wait_row *a = left, *b = right;
    if (a->total_ns != b->total_ns)
        return a->total_ns > b->total_ns ? -1 : 1;
    return a->key.rank - b->key.rank;
}

void ledger_sort(struct ledger *ledger)
{
    map_clear(&ledger->places);
    if (ledger->rows.count > 0)
        qsort(ledger->rows.items, ledger->rows.count, sizeof *ledger->rows.items, longest_first);
}

void ledger_clear(struct ledger *ledger)
{
    map_clear(&ledger->places);
    free(ledger->rows.items);
}
