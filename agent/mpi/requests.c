#include "agent/mpi/requests.h"

#include <pthread.h>

#include "support/cleanup.h"

struct requests requests_table;

static struct map matches;
static struct request *spare;
static void (*release_comm)(struct comm *comm);

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void requests_share(void)
{
    store_relaxed(&requests_table.shared, true);
}

void requests_init(void (*release)(struct comm *comm))
{
    release_comm = release;
}

ALWAYS_INLINE bool lock(void)
{
    return unlikely(load_relaxed(&requests_table.shared)) && pthread_mutex_lock(&mutex) == 0;
}

ALWAYS_INLINE void unlock(bool locked)
{
    if (unlikely(locked))
        pthread_mutex_unlock(&mutex);
}

COLD static struct request *allocate(void)
{
    KEEP_ERRNO;
    return malloc(sizeof(struct request));
}

/* With the lock held. Returns the communicator that the request held. */
static struct comm *recycle(struct request *request)
{
    request->next_spare = spare;
    spare = request;
    return request->comm;
}

void requests_add_far(struct request request)
{
    bool locked = lock();
    /* A request that is still here with this handle ended where we could not see it, unless
     * someone has claimed it and is about to drop it. */
    struct request *place = requests_place_of(request.handle);
    if (place->handle == request.handle && !load_acquire(&place->claimed))
        place->handle = 0;
    struct request *stale = map_get(&requests_table.far, request.handle), *copy;
    struct comm *unheld = NULL;
    if (unlikely(stale)) {
        map_remove(&requests_table.far, request.handle);
        if (!load_acquire(&stale->claimed))
            unheld = recycle(stale);
    }
    if (likely(copy = spare))
        spare = spare->next_spare;
    else
        copy = allocate();

    bool kept = copy && map_put(&requests_table.far, request.handle, copy);
    if (likely(kept))
        *copy = request;
    else
        free(copy);
    unlock(locked);

    if (unlikely(unheld))
        release_comm(unheld);
    if (unlikely(!kept)) {
        tables_count_loss(LOSS_NO_MEMORY);
        release_comm(request.comm);
    }
}

struct request *requests_claim_far(word handle)
{
    bool locked = lock();
    struct request *request = map_get(&requests_table.far, handle);
    if (request && load_acquire(&request->claimed))
        request = NULL;
    if (request)
        store_relaxed(&request->claimed, true);
    unlock(locked);
    return request;
}

void requests_drop_far(struct request *request)
{
    bool locked = lock();
    if (likely(map_get(&requests_table.far, request->handle) == request))
        map_remove(&requests_table.far, request->handle);
    struct comm *unheld = recycle(request);
    unlock(locked);
    if (unlikely(unheld))
        release_comm(unheld);
}

void matches_add(word message, int peer)
{
    bool locked = lock();
    if (!map_put(&matches, message, map_value_of(peer)))
        tables_count_loss(LOSS_NO_MEMORY);
    unlock(locked);
}

int matches_take(word message, int otherwise)
{
    bool locked = lock();
    void *value = map_remove(&matches, message);
    unlock(locked);
    return value ? map_int_of(value) : otherwise;
}
