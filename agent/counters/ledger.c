#include "agent/counters/ledger.h"

#include <string.h>

#include "agent/core/memory.h"
#include "agent/core/path.h"
#include "agent/core/quiet.h"
#include "agent/core/tally.h"
#include "agent/counters/meters.h"
#include "agent/counters/path_rows.h"
#include "agent/trace/pool.h"
#include "agent/trace/stream.h"

struct ledger {
    const struct arena_path *root; /* NULL while the thread has no rows */
    size_t event_count;
    uint64_t readings;
    unsigned gaps;
    struct account {
        struct reading last; /* the meter's */
        uint64_t sum;        /* of the exclusive counts of its rows, earlier threads' too */
    } accounts[MOST_EVENTS];
};

static __thread struct {
    struct ledger *ledger;
    uintptr_t busy; /* the stack pointer of the step that is under way, or 0 */
} own __attribute__((tls_model("initial-exec")));

static bool is_started;

/* A signal handler's probes are passed over while they interrupt a step. One that is no deeper than
 * that step has left it by longjmp. */
#define STACK_POINTER ((uintptr_t)__builtin_dwarf_cfa())
#define IS_INTERRUPTING (STACK_POINTER < own.busy)

ALWAYS_INLINE void set_busy(uintptr_t stack)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    own.busy = stack;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* What a throttled call counts stays with its caller. The probes of a handler that has interrupted
 * one have a state of their own, which does not know what the thread was doing. */
ALWAYS_INLINE struct path_rows *rows_in_charge(const struct thread *thread)
{
    if (unlikely(thread != thread_self) && thread_self && thread->current == thread->root)
        thread = thread_self;
    uint32_t id = thread->current->id;
    while (unlikely(!path_rows[id] || !path_rows[id]->is_open) && tables.paths[id].parent)
        id = tables.paths[id].parent;
    return path_rows[id];
}

/* Adds what has been counted since the last time to one of the values of `rows`. */
ALWAYS_INLINE void charge(struct ledger *ledger, const struct path_rows *rows, int value)
{
    struct meter *meter = meters_own;
    meter_take_as_owner(meter);
    meter_read(meter, READER_OWNER);
    for (size_t i = 0; i < ledger->event_count; i++) {
        struct account *account = &ledger->accounts[i];
        struct arena_tally *tally = rows->tallies[i];
        struct reading now = event_reading(&counted.events[i], meter->terms);
        if (unlikely(now.value < account->last.value))
            now.value = account->last.value;
        uint64_t rise = now.value - account->last.value;
        unsigned flags = now.flags & COUNT_MULTIPLEXED;
        if (unlikely(now.flags & COUNT_MISSING || meter->gaps != ledger->gaps))
            flags |= COUNT_PARTIAL;
        if (!(now.flags & (COUNT_MISSING | COUNT_MULTIPLEXED)) ||
            now.running > account->last.running)
            flags |= COUNT_SEEN;
        account->last = now;
        if (unlikely(!tally))
            continue;
        account->sum += value == PATH_EXCLUSIVE ? rise : 0;
        arena_update_begin(&tally->sequence);
        tally->values[value] += rise;
        tally->values[PATH_FLAGS] |= flags;
        arena_update_end(&tally->sequence);
    }
    ledger->gaps = meter->gaps;
    ledger->readings++;
    meter_give_back(meter);
}

ALWAYS_INLINE void open_rows(const struct ledger *ledger, struct path_rows *rows, size_t first)
{
    for (size_t i = first; i < rows->count; i++) {
        struct arena_tally *tally = rows->tallies[i];
        if (unlikely(!tally))
            continue;
        arena_update_begin(&tally->sequence);
        tally->values[PATH_AT_OPEN] = ledger->accounts[i].sum;
        tally->values[PATH_FLAGS] |= COUNT_OPEN;
        arena_update_end(&tally->sequence);
    }
    rows->is_open = rows->has_room;
}

ALWAYS_INLINE void close_rows(const struct ledger *ledger, struct path_rows *rows)
{
    rows->is_open = false;
    for (size_t i = 0; i < rows->count; i++) {
        struct arena_tally *tally = rows->tallies[i];
        if (unlikely(!tally || !(tally->values[PATH_FLAGS] & COUNT_OPEN)))
            continue;
        arena_update_begin(&tally->sequence);
        tally->values[PATH_INCLUSIVE] += ledger->accounts[i].sum - tally->values[PATH_AT_OPEN];
        tally->values[PATH_FLAGS] &= ~(uint64_t)COUNT_OPEN;
        arena_update_end(&tally->sequence);
    }
}

/* With the meters' lock held. Earlier threads may have had the same rows. */
static void open_accounts(struct ledger *ledger, const struct path_rows *root, size_t first)
{
    bool lacks_some = false;
    for (size_t i = first; i < root->count; i++) {
        const struct event *event = &counted.events[i];
        if (!root->tallies[i])
            continue;
        const uint64_t *values = root->tallies[i]->values;
        ledger->accounts[i].sum = values[PATH_INCLUSIVE];
        meters_own->offsets[i] =
            values[PATH_INCLUSIVE] + values[PATH_SET_ASIDE] - ledger->accounts[i].last.value;
        meters_own->published[i] = root->of_thread ? root->of_thread[i] : NULL;
        lacks_some |= event->plan.recipe.source != EVENT_COMPONENT &&
                      event_reading(event, meters_own->terms).flags & COUNT_MISSING;
    }
    if (lacks_some)
        tables_count_loss(LOSS_UNCOUNTED_THREADS);
}

/* With the meters' lock held. Calls that are open are counted from when the events were added. */
static bool take_in_events(struct ledger *ledger, const struct thread *thread)
{
    size_t first = ledger->root ? ledger->event_count : 0, count = meters_own->event_count;
    const struct path_rows *root = path_rows_of(thread->root, count);
    if (!root)
        return false;
    open_accounts(ledger, root, first);
    for (uint32_t id = thread->current->id; id; id = tables.paths[id].parent) {
        const struct arena_path *path = &tables.paths[id];
        bool was_open = path_rows[id] && path_rows[id]->is_open;
        struct path_rows *rows = path_rows_of(path, count);
        if (!rows)
            return false;
        if (was_open || !path->sample_at)
            open_rows(ledger, rows, first);
    }
    ledger->root = thread->root;
    ledger->event_count = count;
    return true;
}

/* Its caches would else be first touched inside some region, as page faults of that region's. */
static void touch_state(struct thread *thread)
{
    for (size_t at = 0; at < sizeof *thread; at += 1024)
        __atomic_fetch_or((char *)thread + at, 0, __ATOMIC_RELAXED);
}

COLD static struct ledger *prepare(struct thread *thread)
{
    QUIET;
    bool is_new = !own.ledger;
    struct meter *meter = meters_claim();
    if (!meter || thread != thread_self)
        return NULL;
    tables_lock();
    if (!meter->ledger)
        meter->ledger = memory_take(sizeof *meter->ledger);
    tables_unlock();
    if (!(own.ledger = meter->ledger))
        return NULL;
    if (is_new)
        *own.ledger = (struct ledger){0};
    touch_state(thread);
    meters_lock();
    if (!take_in_events(own.ledger, thread))
        own.ledger->root = NULL;
    meters_unlock();
    return own.ledger->root ? own.ledger : NULL;
}

/* The next thread to have these rows starts from what they hold now. */
COLD static void leave_rows(struct ledger *ledger, const struct thread *thread)
{
    for (uint32_t at = 0; thread->rows && at <= thread->index_mask; at++) {
        const struct path_rows *rows = path_rows[thread->index[at]->id];
        for (size_t i = 0; rows && i < rows->count; i++) {
            if (rows->tallies[i])
                tally_set(rows->tallies[i], PATH_INHERITED,
                          rows->tallies[i]->values[PATH_INCLUSIVE]);
        }
    }
    meters_lock();
    memset(meters_own->published, 0, sizeof meters_own->published);
    meters_unlock();
    ledger->root = NULL;
}

ALWAYS_INLINE bool is_ready(const struct ledger *ledger)
{
    return likely(ledger && ledger->root && meters_own);
}

static void step(struct thread *thread, enum watch_step kind, const struct arena_path *path)
{
    if (unlikely(IS_INTERRUPTING))
        return;
    KEEP_ERRNO;
    struct ledger *ledger = own.ledger;
    if (unlikely(!is_ready(ledger) ||
                 ledger->event_count != load_acquire(&meters_own->event_count))) {
        set_busy(STACK_POINTER);
        ledger = prepare(thread);
    }
    set_busy(0);
    if (unlikely(!ledger))
        return;
    struct path_rows *opened = kind == WATCH_OPEN ? path_rows_of(path, ledger->event_count) : NULL;

    set_busy(STACK_POINTER);
    charge(ledger, rows_in_charge(thread), PATH_EXCLUSIVE);
    if (opened)
        open_rows(ledger, opened, 0);
    if (kind == WATCH_CLOSE && path_rows[path->id])
        close_rows(ledger, path_rows[path->id]);
    if (unlikely(kind == WATCH_CLOSE && path == ledger->root))
        leave_rows(ledger, thread);
    set_busy(0);
}

/* A new path costs page faults and thousands of instructions, which are not its caller's. */
static void set_aside(bool begins)
{
    struct ledger *ledger = own.ledger;
    if (IS_INTERRUPTING || !is_ready(ledger) || !thread_self)
        return;
    KEEP_ERRNO;
    set_busy(STACK_POINTER);
    if (begins)
        charge(ledger, rows_in_charge(thread_self), PATH_EXCLUSIVE);
    else
        charge(ledger, path_rows[ledger->root->id], PATH_SET_ASIDE);
    set_busy(0);
}

_Static_assert(MOST_EVENTS <= TRACE_MOST_COUNTS, "a trace must hold all counters");

static uint32_t named_counters; /* in the trace; under the tables' lock */

COLD static void name_counters(uint32_t count)
{
    KEEP_ERRNO;
    tables_lock();
    for (; named_counters < count; store_relaxed(&named_counters, named_counters + 1))
        pool_note_counter(named_counters, counted.events[named_counters].plan.name);
    tables_unlock();
}

/* Returns how many there are, up to the last that is known. */
static uint32_t counts_for_trace(uint64_t *values)
{
    struct counts counts;
    ledger_counts(&counts);
    uint32_t count = ~counts.missing ? 32 - (uint32_t)__builtin_clz(~counts.missing) : 0;
    for (uint32_t i = 0; i < count; i++)
        values[i] = counts.missing >> i & 1 ? (uint64_t)INT64_MIN : counts.values[i];
    if (unlikely(count > load_relaxed(&named_counters)))
        name_counters(count);
    return count;
}

void ledger_start(void)
{
    static struct watcher watcher = {.step = step, .set_aside = set_aside};
    if (is_started || !path_rows_start())
        return;
    store_release(&is_started, true);
    stream_read_counts = counts_for_trace;
    watch_add(&watcher);
}

void ledger_update(void)
{
    if (load_acquire(&is_started) && thread_self)
        step(thread_self, WATCH_SWITCH, thread_self->current);
}

uint64_t ledger_readings(void)
{
    return is_ready(own.ledger) ? own.ledger->readings : 0;
}

void ledger_counts(struct counts *counts)
{
    *counts = (struct counts){.missing = UINT32_MAX};
    for (size_t i = 0; is_ready(own.ledger) && i < own.ledger->event_count; i++) {
        const struct account *account = &own.ledger->accounts[i];
        counts->values[i] = account->sum;
        bool is_known = !(account->last.flags & (COUNT_MISSING | COUNT_UNDEFINED));
        counts->missing ^= (uint32_t)is_known << i;
        counts->estimated |= (uint32_t) !!(account->last.flags & COUNT_MULTIPLEXED) << i;
    }
}

static void add_own_part(struct counts *counts, const struct path_rows *rows)
{
    if (!rows->has_room)
        counts->missing = UINT32_MAX;
    for (size_t i = 0; i < rows->count; i++) {
        const uint64_t *values = rows->tallies[i] ? rows->tallies[i]->values : NULL;
        if (values)
            counts->values[i] += values[PATH_INCLUSIVE] - values[PATH_INHERITED];
        if (values && values[PATH_FLAGS] & COUNT_OPEN)
            counts->values[i] += own.ledger->accounts[i].sum - values[PATH_AT_OPEN];
    }
}

void ledger_region_counts(const struct thread *thread, uint32_t region, struct counts *counts)
{
    ledger_counts(counts);
    memset(counts->values, 0, sizeof counts->values);
    for (uint32_t at = 0; is_ready(own.ledger) && region && at <= thread->index_mask; at++) {
        const struct arena_path *path = thread->index[at];
        if (path->region == region && path_rows[path->id])
            add_own_part(counts, path_rows[path->id]);
    }
}

void ledger_forget(void)
{
    own.ledger = NULL;
    is_started = false;
    named_counters = 0;
    path_rows_forget();
}
