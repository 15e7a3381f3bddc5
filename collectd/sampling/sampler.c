#include "collectd/sampling/sampler.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/param.h>

#include "collectd/sampling/tending.h"
#include "proto/clock.h"
#include "support/cleanup.h"

#define ROUND_MS 250
#define SIGNALS_ROUND_MS 10 /* those samples come with no word to wake us */
#define REST_NS 5000000     /* between wakings, so that a burst of news is one */
#define DENSE_REST_NS 500000

typedef ARRAY(struct target *) target_list;

/* The lock guards the list, and is never held for long. Only our thread takes from it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static target_list targets;
static int epoll = -1, doorbell = -1;

static void wake(void)
{
    eventfd_write(doorbell, 1);
}

/* Copies the targets that are held to `held`, and destroys the others. */
static void sort_out(target_list *held)
{
    target_list unheld = {0};
    size_t kept = 0;
    held->count = 0;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < targets.count; i++) {
        if (load_acquire(&targets.items[i]->holders))
            targets.items[kept++] = *array_push(held) = targets.items[i];
        else
            *array_push(&unheld) = targets.items[i];
    }
    targets.count = kept;
    pthread_mutex_unlock(&lock);
    for (size_t i = 0; i < unheld.count; i++)
        target_destroy(unheld.items[i]);
    free(unheld.items);
}

static void wait_for_news(int timeout_ms)
{
    struct epoll_event events[256];
    eventfd_t rings;
    int count = epoll_wait(epoll, events, LENGTH(events), timeout_ms);
    for (int i = 0; i < count; i++) {
        struct target_thread *thread = events[i].data.ptr;
        if (!thread) {
            eventfd_read(doorbell, &rings);
            continue;
        }
        thread->target->is_due = true;
        if (events[i].events & EPOLLHUP)
            store_relaxed(&thread->is_over, true);
    }
}

/* Each waking takes a core from a rank, so only news that follows closely on other news waits. */
static void rest_and_wait(uint64_t rest_ns, int timeout_ms)
{
    uint64_t start = clock_ns(CLOCK_MONOTONIC);
    wait_for_news(timeout_ms);
    uint64_t waited = clock_ns(CLOCK_MONOTONIC) - start;
    if (waited >= rest_ns)
        return;
    nanosleep(&(struct timespec){.tv_nsec = (long)(rest_ns - waited)}, NULL);
    wait_for_news(0);
}

static void *sample_for_ever(void *unused)
{
    pthread_setname_np(pthread_self(), "perfd-sampler");
    target_list held = {0};
    for (int64_t round_at = 0;;) {
        sort_out(&held);
        /* A round that is half due is done now, rather than in a waking of its own. */
        bool is_round = clock_ms() >= round_at - ROUND_MS / 2, polls = false, is_dense = false;
        if (is_round)
            round_at = clock_ms() + ROUND_MS;
        for (size_t i = 0; i < held.count; i++) {
            struct target *target = held.items[i];
            polls |= target->slots && !target->is_stopped;
            is_dense |= plan_is_dense(&target->plan) && !target->is_stopped;
            if (is_round || target->is_due || !target->is_started || target->slots)
                target_tend(target, epoll);
            target->is_due = false;
        }
        int64_t wait_ms = polls ? SIGNALS_ROUND_MS : MAX(round_at - clock_ms(), 0);
        rest_and_wait(is_dense ? DENSE_REST_NS : REST_NS, held.count ? (int)wait_ms : -1);
    }
    return unused;
}

static bool start_thread(void)
{
    static bool is_running;
    if (is_running)
        return true;
    if (epoll < 0)
        epoll = epoll_create1(EPOLL_CLOEXEC);
    if (doorbell < 0)
        doorbell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (epoll < 0 || doorbell < 0)
        return false;
    epoll_ctl(epoll, EPOLL_CTL_ADD, doorbell, &(struct epoll_event){.events = EPOLLIN});
    pthread_t thread;
    is_running = pthread_create(&thread, NULL, sample_for_ever, NULL) == 0;
    if (is_running)
        pthread_detach(thread);
    return is_running;
}

struct target *sampler_find(uint64_t token)
{
    struct target *found = NULL;
    pthread_mutex_lock(&lock);
    for (size_t i = targets.count; i > 0 && !found; i--) {
        struct target *target = targets.items[i - 1];
        if (target->token == token && !target->is_ended && load_acquire(&target->holders))
            found = sampler_hold(target);
    }
    pthread_mutex_unlock(&lock);
    return found;
}

static struct plan plan_of(const Wire__Sampling *asked)
{
    struct plan plan = {MIN(asked->hz, SAMPLE_MOST_HZ), .by_signals = asked->by_signals};
    snprintf(plan.event.name, sizeof plan.event.name, "%s", asked->event);
    plan.event.period = MAX(asked->period, 1);
    return plan;
}

/* Rings go on through exec, but an arena does not. */
static bool suits(const struct target *target, const struct plan *plan, const Wire__Hello *hello)
{
    const struct plan *own = &target->plan;
    return own->hz == plan->hz && strcmp(own->event.name, plan->event.name) == 0 &&
           own->event.period == plan->event.period && own->by_signals == plan->by_signals &&
           (!plan->by_signals || target->image == hello->image);
}

/* False where /proc belongs to another pid namespace than ours. */
static bool can_see_processes(void)
{
    char own[16] = "";
    return readlink("/proc/self", own, sizeof own - 1) > 0 && strtol(own, NULL, 10) == getpid();
}

static int prepare(struct target *target, const Wire__Hello *hello, pid_t pid, int arena,
                   struct error *why)
{
    if (!start_thread())
        return error_set(why, "the collector could not start a thread");
    if (hello->sampling->problem[0])
        return error_set(why, "%s", hello->sampling->problem);
    if (pid <= 0 || !can_see_processes())
        return error_set(why, "the collector cannot see the process from its pid namespace");
    if (target->plan.by_signals) {
        if (!(target->slots = slots_create(fcntl(arena, F_DUPFD_CLOEXEC, 0))))
            return error_set(why, "the process shares too little memory (see: ulimit -f -v)");
        if (hello->sampling->resumes)
            slots_skip(target->slots);
    } else if (perf_events_check(why) < 0) {
        return error_set(why, "%s; perfd-wrap --sample HZ can use a timer instead", why->text);
    }
    target->space.pid = pid;
    return 0;
}

struct target *sampler_follow(const Wire__Hello *hello, pid_t pid, int arena)
{
    if (!hello->sampling)
        return NULL;
    struct plan plan = plan_of(hello->sampling);
    struct target *target = sampler_find(hello->token);
    if (target && suits(target, &plan, hello))
        return target;
    sampler_end(target);
    sampler_release(target);

    target = must_calloc(1, sizeof *target);
    *target =
        (struct target){hello->token, hello->image, clock_ns(CLOCK_MONOTONIC), plan, .holders = 1};
    struct error why;
    if (prepare(target, hello, pid, arena, &why) < 0)
        outcome_note(&target->outcome, why.text);
    pthread_mutex_lock(&lock);
    *array_push(&targets) = target;
    pthread_mutex_unlock(&lock);
    wake();
    return target;
}

struct target *sampler_hold(struct target *target)
{
    if (target)
        __atomic_add_fetch(&target->holders, 1, __ATOMIC_RELAXED);
    return target;
}

void sampler_release(struct target *target)
{
    if (target)
        __atomic_sub_fetch(&target->holders, 1, __ATOMIC_RELEASE);
}

void sampler_end(struct target *target)
{
    if (target)
        store_release(&target->is_ended, true);
}
