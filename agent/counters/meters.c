#include "agent/counters/meters.h"

#include <fcntl.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "agent/core/memory.h"
#include "agent/core/quiet.h"
#include "agent/core/tables.h"

#define TASKS "/proc/self/task"
#define TURN_WAIT_MS 200
#define LAST_ROUND 3 /* of destructors: after the one in which the thread's row is closed */

__thread struct meter *meters_own __attribute__((tls_model("initial-exec")));
static __thread int rounds_of_ending __attribute__((tls_model("initial-exec")));

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t ending;
static bool has_key;

static struct {
    struct meter *live, *idle;
    struct reading ended[MOST_TERMS]; /* what meters that are gone have counted */
    bool was_opened[MOST_TERMS];
    char faults[MOST_TERMS][160];
} all;

void meters_lock(void)
{
    quiet_begin();
    pthread_mutex_lock(&lock);
}

void meters_unlock(void)
{
    pthread_mutex_unlock(&lock);
    quiet_end();
}

static void note_fault(size_t term, const char *why)
{
    all.ended[term].flags |= COUNT_PARTIAL;
    if (!all.faults[term][0])
        snprintf(all.faults[term], sizeof all.faults[term], "%.150s", why);
}

static void on_failure(const struct meter *meter, size_t term, const char *why)
{
    if (meter_makes_total(meter, term))
        note_fault(term, why);
}

const char *meters_fault(size_t term)
{
    return all.faults[term][0] ? all.faults[term]
                               : "the program took the counters' descriptors for a time";
}

static void catch_up(struct meter *meter, int most_ms)
{
    if (meter->event_count < counted.event_count && meter_try_take(meter, most_ms)) {
        meter_catch_up(meter, on_failure);
        meter_give_back(meter);
    }
}

static struct meter *add(pid_t thread, bool inherits, size_t first_term)
{
    tables_lock();
    struct meter *meter = all.idle ? all.idle : memory_take(sizeof *meter);
    tables_unlock();
    if (!meter) {
        for (size_t term = first_term; term < counted.term_count; term++)
            note_fault(term, "there was no memory for a thread's counters");
        return NULL;
    }
    all.idle = meter->next;
    memset(meter, 0, offsetof(struct meter, ledger));
    meter->thread = thread;
    meter->inherits = inherits;
    meter->first_term = meter->term_count = first_term;
    if ((meter->next = all.live))
        all.live->link = &meter->next;
    *(meter->link = &all.live) = meter;
    catch_up(meter, 0);
    return meter;
}

static void add_to_totals(const struct meter *meter, struct reading *totals)
{
    for (size_t term = meter->first_term; term < meter->term_count; term++) {
        struct reading own = reading_load(&meter->terms[term]);
        if (!meter_makes_total(meter, term))
            continue;
        totals[term].value += own.value;
        totals[term].running += own.running;
        totals[term].flags |= own.flags & ~(unsigned)COUNT_MISSING;
        all.was_opened[term] |= (own.flags & (COUNT_MISSING | COUNT_PARTIAL)) != COUNT_MISSING;
    }
}

/* If its owner is reading it, it is up to date. */
static void read_from_outside(struct meter *meter)
{
    if (meter_try_take(meter, 0)) {
        meter_read(meter, READER_ANY);
        meter_give_back(meter);
    }
}

/* The main thread's meter has the components, which go on without it. */
static void retire(struct meter *meter)
{
    memset(meter->published, 0, sizeof meter->published);
    if (meter->thread == counted.process)
        return;
    meter->turn = 0;
    read_from_outside(meter);
    add_to_totals(meter, all.ended);
    meter_close(meter);
    if ((*meter->link = meter->next))
        meter->next->link = meter->link;
    meter->next = all.idle;
    all.idle = meter;
}

static void on_thread_end(void *value)
{
    if (value != meters_own)
        return;
    if (++rounds_of_ending < LAST_ROUND) {
        pthread_setspecific(ending, value);
        return;
    }
    KEEP_ERRNO;
    meters_own = NULL;
    meters_lock();
    retire(value);
    meters_unlock();
}

static struct meter *find(pid_t thread)
{
    struct meter *meter = all.live;
    while (meter && (meter->inherits || meter->thread != thread))
        meter = meter->next;
    return meter;
}

struct meter *meters_claim(void)
{
    if (meters_own || rounds_of_ending || getpid() != counted.process)
        return meters_own;
    QUIET;
    pid_t thread = (pid_t)syscall(SYS_gettid);
    meters_lock();
    struct meter *meter = find(thread);
    if (!meter || meter->has_owner)
        meter = add(thread, false, 0);
    has_key = has_key || pthread_key_create(&ending, on_thread_end) == 0;
    if (meter && has_key)
        meter->has_owner = pthread_setspecific(ending, meter) == 0;
    meters_own = meter;
    meters_unlock();
    return meter;
}

void meters_vacate(int fd)
{
    KEEP_ERRNO;
    meters_lock();
    bool is_done = false;
    for (struct meter *meter = all.live; meter && !is_done; meter = meter->next) {
        if (meter_try_take(meter, TURN_WAIT_MS)) {
            is_done = meter_vacate(meter, fd);
            meter_give_back(meter);
        }
    }
    meters_unlock();
}

/* The totals come first, should descriptors run out. */
static void extend_to_all_threads(size_t first_term, bool inherits)
{
    static char entries[4096] __attribute__((aligned(8)));
    AUTO_CLOSE int directory = open(TASKS, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0 && (inherits || !find(counted.process)))
        add(counted.process, inherits, inherits ? first_term : 0);
    for (long size; (size = syscall(SYS_getdents64, directory, entries, sizeof entries)) > 0;) {
        const struct dirent64 *entry;
        for (long at = 0; at < size; at += entry->d_reclen) {
            entry = (const struct dirent64 *)(entries + at);
            pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
            if (thread > 0 && (inherits || !find(thread)))
                add(thread, inherits, inherits ? first_term : 0);
        }
    }
}

void meters_extend(size_t first_term)
{
    if (first_term < counted.term_count && counted.terms[first_term].kind == TERM_SOFTWARE)
        extend_to_all_threads(first_term, true);
    for (struct meter *meter = all.live; meter; meter = meter->next) {
        if (!meter->inherits)
            catch_up(meter, TURN_WAIT_MS);
    }
    extend_to_all_threads(first_term, false);
}

static void publish(const struct meter *meter)
{
    for (size_t i = 0; i < meter->event_count; i++) {
        struct arena_tally *tally = meter->published[i];
        struct reading reading = event_reading(&counted.events[i], meter->terms);
        if (!tally || (tally->values[TOTAL_VALUE] == meter->offsets[i] + reading.value &&
                       tally->values[TOTAL_FLAGS] == reading.flags))
            continue;
        arena_update_begin(&tally->sequence);
        tally->values[TOTAL_VALUE] = meter->offsets[i] + reading.value;
        tally->values[TOTAL_FLAGS] = reading.flags;
        arena_update_end(&tally->sequence);
    }
}

static bool has_ended_unseen(const struct meter *meter)
{
    return !meter->has_owner && syscall(SYS_tgkill, counted.process, meter->thread, 0) < 0 &&
           errno == ESRCH;
}

/* The directory has a link for each thread, and the agent has two threads at most. */
static void look_for_strangers(size_t known)
{
    struct stat tasks;
    if (counted.sees_calls || stat(TASKS, &tasks) < 0 || tasks.st_nlink <= 2 + known + 2)
        return;
    for (size_t term = 0; term < counted.term_count; term++) {
        if (counted.terms[term].kind == TERM_HARDWARE)
            note_fault(term, "new threads are not seen, as the C library comes ahead of libperfd");
    }
}

/* Those that inherit are read last, so that a total is never less than its parts. */
void meters_read(struct reading totals[MOST_TERMS])
{
    size_t known = 0;
    for (struct meter *meter = all.live, *next; meter; meter = next) {
        next = meter->next;
        if (meter->inherits)
            continue;
        known++;
        catch_up(meter, 0);
        read_from_outside(meter);
        publish(meter);
        if (has_ended_unseen(meter))
            retire(meter);
    }
    look_for_strangers(known);
    memcpy(totals, all.ended, sizeof all.ended);
    for (struct meter *meter = all.live; meter; meter = meter->next) {
        if (meter->inherits)
            read_from_outside(meter);
        add_to_totals(meter, totals);
    }
    for (size_t term = 0; term < counted.term_count; term++)
        totals[term].flags |= all.was_opened[term] ? 0 : COUNT_MISSING;
}

void meters_forget(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    meters_own = NULL;
    memset(&all, 0, sizeof all);
}
