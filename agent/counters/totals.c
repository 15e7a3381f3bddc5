#include "agent/counters/totals.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>

#include "agent/core/names.h"
#include "agent/core/own_thread.h"
#include "agent/core/quiet.h"
#include "agent/core/tables.h"
#include "agent/core/tally.h"
#include "agent/counters/meters.h"

#define READINGS_PER_INTERVAL 4
#define LONGEST_PERIOD_S 0.25
#define GONE_WAIT_MS 1000
#define NEVER_RAN "it never got its turn on the CPU's counters"
#define NEVER_DEFINED "neither the program nor its libraries have defined it"

enum {
    STOPPED,
    RUNNING,
    STOPPING
};

static struct arena_tally *tallies[MOST_EVENTS];
static size_t tally_count;
static bool is_over;

static int state;
static pthread_t thread;
static pid_t thread_id;
static struct timespec period;

static const char *reason_for(const struct event *event, const struct reading *terms,
                              struct reading *total)
{
    if (!event->term_count)
        return event->plan.reason;
    for (size_t i = 0; i < event->term_count; i++) {
        if (terms[event->terms[i]].flags & (COUNT_MISSING | COUNT_PARTIAL))
            return meters_fault(event->terms[i]);
    }
    if (total->flags & COUNT_UNDEFINED) {
        total->flags |= COUNT_MISSING;
        return NEVER_DEFINED;
    }
    if (!(total->flags & COUNT_MULTIPLEXED) || total->running)
        return NULL;
    total->flags |= COUNT_MISSING;
    return NEVER_RAN;
}

static uint32_t id_of_reason(const char *reason)
{
    static const char group[] = "reason";
    struct region *region = reason ? names_find_or_add(reason, strlen(reason), group) : NULL;
    if (!region || region == &names_other)
        return 0;
    tables_lock();
    uint32_t id = region_register(region);
    tables_unlock();
    return id;
}

static void publish(struct arena_tally *tally, const struct event *event,
                    const struct reading *terms)
{
    struct reading total = event_reading(event, terms);
    uint32_t reason = id_of_reason(reason_for(event, terms, &total));
    arena_update_begin(&tally->sequence);
    tally->values[TOTAL_VALUE] = total.flags & COUNT_MISSING ? 0 : total.value;
    tally->values[TOTAL_FLAGS] =
        total.flags | (is_over ? COUNT_FINAL : 0) | (event->is_in_probes ? COUNT_IN_PROBES : 0);
    tally->values[TOTAL_REASON] = reason;
    arena_update_end(&tally->sequence);
}

void totals_refresh(bool is_final)
{
    static struct reading terms[MOST_TERMS];
    KEEP_ERRNO;
    meters_lock();
    is_over |= is_final;
    meters_read(terms);
    tables_lock();
    for (; tally_count < counted.event_count; tally_count++)
        tallies[tally_count] =
            tally_add(TALLY_PROCESS_COUNT, NULL, &counted.events[tally_count].name);
    tables_unlock();
    for (size_t i = 0; i < tally_count; i++) {
        if (tallies[i])
            publish(tallies[i], &counted.events[i], terms);
    }
    meters_unlock();
}

static void *refresh_until_stopped(void *unused)
{
    own_thread_begin("perfd-counters");
    thread_id = gettid();
    while (syscall(SYS_futex, &state, FUTEX_WAIT_PRIVATE, RUNNING, &period, NULL, 0),
           load_acquire(&state) == RUNNING)
        totals_refresh(false);
    own_thread_end();
    return unused;
}

void totals_start_thread(double interval_s)
{
    KEEP_ERRNO;
    meters_lock();
    if (load_acquire(&state) == STOPPED) {
        period.tv_nsec = (long)(MIN(interval_s / READINGS_PER_INTERVAL, LONGEST_PERIOD_S) * 1e9);
        store_release(&state, RUNNING);
        if (!own_thread_start(&thread, refresh_until_stopped))
            store_release(&state, STOPPED);
    }
    meters_unlock();
}

bool totals_stop_thread(void)
{
    QUIET;
    meters_lock();
    bool was_running = state == RUNNING;
    if (was_running)
        store_release(&state, STOPPING);
    meters_unlock();
    if (!was_running)
        return false;
    syscall(SYS_futex, &state, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
    pthread_join(thread, NULL);
    int64_t deadline = clock_ms() + GONE_WAIT_MS; /* a debugger may hold on to it */
    while (syscall(SYS_tgkill, counted.process, thread_id, 0) == 0 && clock_ms() < deadline)
        sched_yield();
    store_release(&state, STOPPED);
    return true;
}

void totals_forget(void)
{
    tally_count = 0;
    is_over = false;
    state = STOPPED;
}
