#include "collectd/trace/tracer.h"

#include <poll.h>
#include <pthread.h>

#include "collectd/trace/node_trace.h"
#include "collectd/trace/tap.h"

/* A thread that does nothing but make events fills 5 MiB in this time. */
#define IDLE_MS 16
#define BUSY_MS 2
#define BUSY_WORDS (16 * POOL_BLOCK_WORDS)
#define BLOCKS_A_TURN 64

/* A run's file is known only after its first save. Beyond this, pools fill up instead. */
#define MOST_BACKLOG ((size_t)128 << 20)

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER; /* never held for long */
static ARRAY(struct tap *) taps;
static bool thread_runs, is_halted;

/* A thread that waits for `lock` holds `turn`, so that the other cannot take it again and again. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER, turn = PTHREAD_MUTEX_INITIALIZER;

void tracer_lock(void)
{
    pthread_mutex_lock(&turn);
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&turn);
}

void tracer_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

/* NULL past the last. A tap that nobody holds is taken off the list, and is the caller's. */
static struct tap *tap_at(size_t place, bool *is_unheld)
{
    pthread_mutex_lock(&list_lock);
    struct tap *tap = place < taps.count ? taps.items[place] : NULL;
    if ((*is_unheld = tap && load_acquire(&tap->holders) == 0))
        taps.items[place] = taps.items[--taps.count];
    pthread_mutex_unlock(&list_lock);
    return tap;
}

/* Returns the most words that any tap had. */
static size_t drain_all(size_t *backlog)
{
    bool may_pile_up = *backlog < MOST_BACKLOG, is_unheld;
    size_t most = 0;
    *backlog = 0;
    struct tap *tap;
    for (size_t place = 0; (tap = tap_at(place, &is_unheld)); place += !is_unheld) {
        tracer_lock();
        if (is_unheld) {
            node_trace_leave(tap);
            tap_destroy(tap);
        } else if (!tracer_is_halted()) {
            size_t words = node_trace_drain(tap, BLOCKS_A_TURN, may_pile_up);
            most = words > most ? words : most;
            *backlog += tap_backlog(tap);
        }
        tracer_unlock();
    }
    return most;
}

static bool goes_on(void)
{
    pthread_mutex_lock(&list_lock);
    bool has_taps = thread_runs = taps.count > 0;
    pthread_mutex_unlock(&list_lock);
    return has_taps;
}

static void *drain_while_wanted(void *unused)
{
    pthread_setname_np(pthread_self(), "perfd-tracer");
    for (size_t backlog = 0; goes_on();) {
        size_t words = drain_all(&backlog);
        if (words < (size_t)BLOCKS_A_TURN * POOL_BLOCK_WORDS / 2)
            poll(NULL, 0, words < (size_t)BUSY_WORDS ? IDLE_MS : BUSY_MS);
    }
    return unused;
}

struct tap *tracer_follow(const Wire__Hello *hello, int pool)
{
    if (!hello->trace_limit)
        return NULL;
    struct tap *tap = NULL;
    pthread_mutex_lock(&list_lock);
    for (size_t i = 0; i < taps.count && !tap; i++)
        tap = taps.items[i]->image == hello->image ? taps.items[i] : NULL;
    if (!tap && pool >= 0 && (tap = tap_create(hello, pool)))
        *array_push(&taps) = tap;
    tracer_hold(tap);
    /* Without the thread, saves alone drain the pools. */
    pthread_t thread;
    if (tap && !thread_runs &&
        (thread_runs = pthread_create(&thread, NULL, drain_while_wanted, NULL) == 0))
        pthread_detach(thread);
    pthread_mutex_unlock(&list_lock);
    return tap;
}

struct tap *tracer_hold(struct tap *tap)
{
    if (tap)
        __atomic_add_fetch(&tap->holders, 1, __ATOMIC_RELAXED);
    return tap;
}

void tracer_release(struct tap *tap)
{
    if (tap)
        __atomic_sub_fetch(&tap->holders, 1, __ATOMIC_RELEASE);
}

void tracer_halt(void)
{
    store_release(&is_halted, true);
}

bool tracer_is_halted(void)
{
    return load_acquire(&is_halted);
}
