#include "cli/perfq/render/relay.h"

#include <pthread.h>

#include "support/alloc.h"

#define BATCH_ROWS 4096

struct batch {
    struct cell *cells; /* copies */
    size_t rows;
};

struct relay {
    struct renderer *renderer;
    size_t width, direct_rows;
    struct batch filling, handed;
    pthread_t thread;
    bool has_thread;

    pthread_mutex_t lock;
    pthread_cond_t has_changed;
    bool is_busy; /* `handed` is the thread's */
    bool is_over, wants_more;
};

struct relay *relay_start(struct renderer *renderer, size_t width)
{
    struct relay relay = {
        .renderer = renderer,
        .width = width,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_changed = PTHREAD_COND_INITIALIZER,
        .wants_more = true,
    };
    return must_copy(&relay, sizeof relay);
}

static void *render_batches(void *context)
{
    struct relay *relay = context;
    for (bool is_over = false, wants_more = true; !is_over;) {
        pthread_mutex_lock(&relay->lock);
        while (!relay->is_busy)
            pthread_cond_wait(&relay->has_changed, &relay->lock);
        is_over = relay->is_over;
        pthread_mutex_unlock(&relay->lock);

        for (size_t row = 0; wants_more && row < relay->handed.rows; row++)
            wants_more = renderer_add(relay->renderer, &relay->handed.cells[row * relay->width]);

        pthread_mutex_lock(&relay->lock);
        relay->is_busy = false;
        relay->wants_more = wants_more;
        pthread_cond_signal(&relay->has_changed);
        pthread_mutex_unlock(&relay->lock);
    }
    return NULL;
}

static void empty(struct batch *batch, size_t width)
{
    for (size_t i = 0; i < batch->rows * width; i++)
        cell_free(batch->cells[i]);
    batch->rows = 0;
}

static bool hand_over(struct relay *relay, bool is_last)
{
    pthread_mutex_lock(&relay->lock);
    while (relay->is_busy)
        pthread_cond_wait(&relay->has_changed, &relay->lock);
    struct batch done = relay->handed;
    relay->handed = relay->filling;
    relay->is_busy = true;
    relay->is_over = is_last;
    bool wants_more = relay->wants_more;
    pthread_cond_signal(&relay->has_changed);
    pthread_mutex_unlock(&relay->lock);
    empty(&done, relay->width);
    relay->filling = done;
    return wants_more;
}

/* If none can be started, the rows go on as they did. */
static void start_thread(struct relay *relay)
{
    relay->filling.cells = must_calloc(BATCH_ROWS * relay->width, sizeof(struct cell));
    relay->handed.cells = must_calloc(BATCH_ROWS * relay->width, sizeof(struct cell));
    relay->has_thread = pthread_create(&relay->thread, NULL, render_batches, relay) == 0;
}

bool relay_add(struct relay *relay, const struct cell *cells)
{
    if (!relay->has_thread && relay->direct_rows++ == BATCH_ROWS)
        start_thread(relay);
    if (!relay->has_thread)
        return renderer_add(relay->renderer, cells);
    struct cell *copies = &relay->filling.cells[relay->filling.rows++ * relay->width];
    for (size_t i = 0; i < relay->width; i++)
        copies[i] = cell_copy(cells[i]);
    return relay->filling.rows < BATCH_ROWS || hand_over(relay, false);
}

void relay_finish(struct relay *relay)
{
    if (relay->has_thread) {
        hand_over(relay, true);
        pthread_join(relay->thread, NULL);
        empty(&relay->handed, relay->width);
    }
    free(relay->filling.cells);
    free(relay->handed.cells);
    free(relay);
}
