#include "agent/mpi/contexts.h"

#include <pthread.h>
#include <string.h>

#include "agent/core/quiet.h"
#include "agent/core/tally.h"

#define MOST_ROWS 1024
/* A rank that has freed a communicator too early is still to be named as missing from it. */
#define RESTING_ROWS 16
/* Keys need never repeat, so one is forgotten after at least so many others. */
#define MOST_KEYS 16384

uint64_t contexts_epoch = 1;

/* Never held across an MPI call. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map contexts, uses_of_keys, uses_of_old_keys;
static uint32_t row_count, freed_rows[MOST_ROWS];
static size_t first_freed, freed_count;

static uint32_t add_row(void)
{
    tables_lock();
    struct arena_tally *row = tally_add(TALLY_COMM, NULL, NULL);
    tables_unlock();
    row_count += row != NULL;
    return row ? (uint32_t)(row - (struct arena_tally *)tables_row(ARENA_TALLIES, 0)) : 0;
}

/* With the lock held. 0 if there is no room. */
static uint32_t take_row(void)
{
    uint32_t id = freed_count <= RESTING_ROWS && row_count < MOST_ROWS ? add_row() : 0;
    if (id || freed_count == 0)
        return id;
    freed_count--;
    return freed_rows[first_freed++ % MOST_ROWS];
}

static void start_row(struct context *context)
{
    /* Nobody is waited for in a communicator of one. */
    context->row_id = context->size > 1 ? take_row() : 0;
    struct arena_tally *row = context->row =
        context->row_id ? tables_row(ARENA_TALLIES, context->row_id) : &context->stand_in;
    arena_update_begin(&row->sequence);
    memset(row->values, 0, sizeof row->values);
    row->values[COMM_ID] = context->id;
    row->values[COMM_SIZE] = (uint64_t)context->size;
    arena_update_end(&row->sequence);
}

struct context *contexts_add(word handle, uint64_t id, int size)
{
    KEEP_ERRNO;
    OWN_CALLS;
    contexts_forget(handle);
    struct context *context = aligned_alloc(_Alignof(struct context), sizeof *context);
    pthread_mutex_lock(&lock);
    if (context && map_put(&contexts, handle, context)) {
        *context = (struct context){.holders = 1, .size = size, .id = id};
        start_row(context);
        epoch_advance(&contexts_epoch);
    } else {
        tables_count_loss(LOSS_NO_MEMORY);
        free(TAKE(context));
    }
    pthread_mutex_unlock(&lock);
    return context;
}

void contexts_add_copy(word handle, struct turn turn)
{
    if (turn.context)
        contexts_add(handle, contexts_derive_id(turn, 0), turn.context->size);
    else
        contexts_forget(handle);
}

void contexts_forget(word handle)
{
    OWN_CALLS;
    pthread_mutex_lock(&lock);
    struct context *context = map_remove(&contexts, handle);
    if (context)
        epoch_advance(&contexts_epoch);
    if (context && context->row_id)
        freed_rows[(first_freed + freed_count++) % MOST_ROWS] = context->row_id;
    pthread_mutex_unlock(&lock);
    context_release(context);
}

void context_release(struct context *context)
{
    if (!context || context_add_holders(context, -1) > 0)
        return;
    KEEP_ERRNO;
    OWN_CALLS;
    channels_clear(&context->traffic.channels);
    rank_runs_clear(&context->traffic.ranks);
    free(context);
}

COLD struct context *contexts_look_up(word handle)
{
    OWN_CALLS;
    pthread_mutex_lock(&lock);
    struct context *context = map_get(&contexts, handle);
    pthread_mutex_unlock(&lock);
    return context;
}

/* It is never that of MPI_COMM_WORLD, and fits a signed integer. */
static uint64_t id_from(uint64_t origin, uint64_t ordinal, uint64_t part)
{
    uint64_t hash = hash_number(hash_number(hash_number(HASH_START, origin), ordinal), part);
    return hash >> 2 | UINT64_C(1) << 62;
}

uint64_t contexts_derive_id(struct turn turn, uint64_t part)
{
    return id_from(turn.context->id, turn.ordinal, part);
}

uint64_t contexts_next_id(uint64_t key)
{
    OWN_CALLS;
    pthread_mutex_lock(&lock);
    uintptr_t uses = (uintptr_t)map_get(&uses_of_keys, key);
    if (!uses)
        uses = (uintptr_t)map_get(&uses_of_old_keys, key);
    if (uses_of_keys.count >= MOST_KEYS) {
        map_clear(&uses_of_old_keys);
        uses_of_old_keys = uses_of_keys;
        uses_of_keys = (struct map){0};
    }
    if (!map_put(&uses_of_keys, key, (void *)++uses))
        tables_count_loss(LOSS_NO_MEMORY);
    pthread_mutex_unlock(&lock);
    return id_from(0, uses, key);
}
