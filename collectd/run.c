#include "collectd/run.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "collectd/binary.h"
#include "collectd/cadence.h"
#include "collectd/node_file.h"
#include "support/cleanup.h"
#include "support/map.h"

#define FRESH_BELOW_S 5
#define FEW_RANKS 128
#define HOLD_MINUTES 10
#define FIRST_RETRY_S 0.2

/* One piece of work for the writing thread, which takes them in order. */
struct job {
    bool wanted;
    bool is_of_all; /* else only of the processes that have ended */
    bool is_rehearsal;
    enum save what;
    ARRAY(struct waiter) waiters;
    struct snapshot snapshot;
    struct saved saved;
    double seconds;
};

struct run {
    uv_loop_t *loop;
    const struct run_events *events;
    void *owner;
    struct run_facts facts;
    ARRAY(struct process *) processes;
    ARRAY(char *) launcher_keys;
    struct map binaries;
    bool problem_told;
    struct pause pause;
    uint64_t store_inode;

    struct node_file *file;
    uv_timer_t timer;
    uv_work_t work;
    struct job current, next; /* `current` belongs to the writing thread while it is wanted */
    bool must_rewrite;        /* the last save failed */
    struct burden burden;
    struct schedule schedule;     /* in loop time */
    double ticked_at, loop_cpu_s; /* at the last tick */
    double held_since;            /* the first last publish that failed; else 0 */
    enum {
        GOES_ON,
        ABANDONED,
        WITHDRAWN
    } fate;
    bool is_greeted, is_closed;
};

static void start_next_job(struct run *run);
static void on_end_noticed(uv_timer_t *timer);

static double loop_s(const struct run *run)
{
    return (double)uv_now(run->loop) / 1000;
}

bool run_goes_on(const struct run *run)
{
    for (size_t i = run->processes.count; i > 0; i--) {
        if (process_is_running(run->processes.items[i - 1]))
            return true;
    }
    return false;
}

static void want(struct run *run, enum save what, const struct waiter *waiter)
{
    run->next.what = run->next.wanted ? MAX(run->next.what, what) : what;
    run->next.wanted = true;
    if (waiter)
        *array_push(&run->next.waiters) = *waiter;
}

static void free_run(uv_handle_t *timer)
{
    struct run *run = timer->data;
    for (size_t i = 0; i < run->launcher_keys.count; i++)
        free(run->launcher_keys.items[i]);
    free(run->launcher_keys.items);
    free(run->processes.items);
    free(run->facts.store);
    free(run->facts.job);
    free(run->facts.key);
    free(run->facts.node);
    free(run->facts.mpi_library);
    free(run);
}

static void close_file(uv_work_t *work)
{
    struct run *run = work->data;
    node_file_destroy(run->file, run->fate == WITHDRAWN);
    MAP_FOREACH (slot, &run->binaries)
        binary_destroy(slot->value);
    map_clear(&run->binaries);
}

static void after_close_file(uv_work_t *work, int status)
{
    (void)status;
    struct run *run = work->data;
    uv_close((uv_handle_t *)&run->timer, free_run);
}

static void tell_waiters(struct job *job, const char *problem)
{
    for (size_t i = 0; i < job->waiters.count; i++)
        job->waiters.items[i].done(job->waiters.items[i].context, i == 0 ? problem : "");
    free(job->waiters.items);
    snapshot_clear(&job->snapshot);
    *job = (struct job){0};
}

/* The file is closed when the writing thread is done with it. */
static void close_run(struct run *run)
{
    if (!run->is_closed) {
        run->is_closed = true;
        uv_timer_stop(&run->timer);
        tell_waiters(&run->next, "");
        run->events->closing(run->owner, run);
        while (run->processes.count > 0)
            process_destroy(run->processes.items[--run->processes.count]);
    }
    if (!run->current.wanted)
        uv_queue_work(run->loop, &run->work, close_file, after_close_file);
}

static void save(uv_work_t *work)
{
    struct run *run = work->data;
    struct job *job = &run->current;
    uint64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    job->saved = job->is_rehearsal ? node_file_rehearse(run->file, &job->snapshot)
                                   : node_file_save(run->file, &job->snapshot, job->what);
    job->seconds = (double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start) / 1e9;
}

static void note_burden(struct burden *burden, const struct job *job)
{
    /* The first save also reads symbols, which with few ranks is most of it. */
    if (job->is_of_all && (burden->whole_size || job->snapshot.records.count > FEW_RANKS))
        burden->save_s = job->seconds;
    if (job->is_of_all && job->saved.whole_size)
        burden->whole_size = job->saved.whole_size;
    if (job->saved.digest_size)
        burden->digest_size = job->saved.digest_size;
}

static void on_retry(uv_timer_t *timer)
{
    struct run *run = timer->data;
    want(run, SAVE_STORE, NULL);
    on_end_noticed(timer);
}

/* Results that would go with the collector are held for a while, as a disk may get room again. */
static bool try_again_later(struct run *run)
{
    if (run->held_since == 0)
        run->held_since = loop_s(run);
    double held_s = loop_s(run) - run->held_since;
    if (held_s > HOLD_MINUTES * 60)
        return false;
    uv_timer_start(&run->timer, on_retry, (uint64_t)(1000 * (FIRST_RETRY_S + held_s / 4)), 0);
    return true;
}

static void after_save(uv_work_t *work, int status)
{
    (void)status;
    struct run *run = work->data;
    struct job *job = &run->current;
    bool was_final = job->what == SAVE_FINAL;
    run->must_rewrite = !job->saved.stored;
    if (!job->is_rehearsal)
        note_burden(&run->burden, job);

    struct error problem = job->saved.problem;
    bool is_at_risk = job->saved.is_only_in_memory;
    if (is_at_risk)
        error_set(&problem, "%s; the collector goes on trying for %d minutes", problem.text,
                  HOLD_MINUTES);
    tell_waiters(job, was_final && (is_at_risk || !run->problem_told) ? problem.text : "");
    bool is_over = !run->next.wanted && was_final && !run_goes_on(run);
    if (run->is_closed || (!run->next.wanted && run->fate == ABANDONED) ||
        (is_over && !(is_at_risk && try_again_later(run))))
        close_run(run);
    else
        start_next_job(run);
}

/* Ranks end one after another, and each must not have all the others written again. */
static void take_snapshot(struct run *run, struct job *job)
{
    struct snapshot *snapshot = &job->snapshot;
    for (size_t i = 0; i < run->processes.count; i++) {
        struct process *process = run->processes.items[i];
        bool is_due = job->is_of_all || !process_is_running(process);
        if ((is_due && process_take_changed(process)) || run->must_rewrite)
            *array_push(&snapshot->records) = process_copy_record(process);
    }
    for (size_t i = 0; i < run->launcher_keys.count; i++)
        *array_push(&snapshot->launcher_keys) = must_strdup(run->launcher_keys.items[i]);
    snapshot->store_inode = run->store_inode;
    snapshot->pause = pause_now(&run->pause);
    snapshot->next_in_s = schedule_promise_s(&run->schedule, &run->burden, loop_s(run));
    snapshot->stays_on_node = job->what == SAVE_STORE && !job->is_rehearsal;
}

static void start_next_job(struct run *run)
{
    if (run->current.wanted || !run->next.wanted)
        return;
    run->current = run->next;
    run->next = (struct job){0};

    struct job *job = &run->current;
    if (!run_goes_on(run))
        job->what = SAVE_FINAL;
    job->is_of_all |= job->what != SAVE_STORE;
    take_snapshot(run, job);
    uv_queue_work(run->loop, &run->work, save, after_save);
}

static void refresh_processes(struct run *run, bool always)
{
    for (size_t i = 0; i < run->processes.count; i++)
        process_refresh(run->processes.items[i], always);
}

static void on_tick(uv_timer_t *timer);

static void await_tick(struct run *run)
{
    double wait_s = fmax(0, run->schedule.tick_at - loop_s(run));
    uv_timer_start(&run->timer, on_tick, (uint64_t)ceil(wait_s * 1000), 0);
}

static void note_loop_share(struct run *run)
{
    double now = loop_s(run), cpu_s = (double)clock_ns(CLOCK_THREAD_CPUTIME_ID) / 1e9;
    if (run->ticked_at > 0 && now > run->ticked_at)
        run->burden.loop_share = (cpu_s - run->loop_cpu_s) / (now - run->ticked_at);
    run->ticked_at = now;
    run->loop_cpu_s = cpu_s;
}

static void on_tick(uv_timer_t *timer)
{
    struct run *run = timer->data;
    note_loop_share(run);
    enum save what = schedule_tick(&run->schedule, &run->burden, loop_s(run));
    await_tick(run);
    /* The last batch can be a second old, which is much beside a small job's time between digests.
     */
    refresh_processes(run, cadence_for(&run->burden).digest_s < FRESH_BELOW_S &&
                               run->processes.count <= FEW_RANKS);
    if (run_goes_on(run)) {
        want(run, what, NULL);
        run->next.is_of_all = true;
    }
    start_next_job(run);
}

struct run *run_create(uv_loop_t *loop, const char *runtime, const Wire__Hello *hello,
                       const struct run_events *events, void *owner)
{
    struct run *run = must_calloc(1, sizeof *run);
    run->loop = loop;
    run->events = events;
    run->owner = owner;
    run->facts = (struct run_facts){
        .store = must_strdup(hello->store),
        .job = must_strdup(hello->job),
        .key = must_strdup(hello->run_key),
        .node = must_strdup(hello->node),
        .mpi_library = hello->mpi_library[0] ? must_strdup(hello->mpi_library) : NULL,
        .world_size = hello->world_size,
    };
    run->file = node_file_create(runtime, &run->facts);
    run->schedule.tick_at = loop_s(run) + CADENCE_FIRST_TICK_S;
    run->timer.data = run->work.data = run;
    uv_timer_init(loop, &run->timer);
    await_tick(run);
    return run;
}

const struct run_facts *run_facts(const struct run *run)
{
    return &run->facts;
}

size_t run_size(const struct run *run)
{
    return run->processes.count;
}

const struct record *run_record(const struct run *run, size_t index)
{
    return process_record(run->processes.items[index]);
}

struct process *run_find(const struct run *run, uint64_t token)
{
    for (size_t i = 0; i < run->processes.count; i++) {
        if (process_record(run->processes.items[i])->token == token)
            return run->processes.items[i];
    }
    return NULL;
}

bool run_has_rank(const struct run *run, uint32_t rank)
{
    for (size_t i = 0; i < run->processes.count; i++) {
        if (process_record(run->processes.items[i])->rank == rank)
            return true;
    }
    return false;
}

struct binary *run_binary(struct run *run, const char *path, const char *build_id)
{
    uint64_t key = hash_text(hash_text(HASH_START, path), build_id);
    struct binary *binary = map_get(&run->binaries, key);
    if (!binary) {
        binary = binary_create(path, build_id);
        map_put(&run->binaries, key, binary);
    }
    return binary;
}

static struct binary *binary_for_process(void *run, const char *path, const char *build_id)
{
    return run_binary(run, path, build_id);
}

static void on_end_noticed(uv_timer_t *timer)
{
    struct run *run = timer->data;
    start_next_job(run);
    await_tick(run);
}

/* The save starts a turn of the loop later, so that it takes in all who end together. */
static void on_process_ended(void *owner)
{
    struct run *run = owner;
    want(run, SAVE_STORE, NULL);
    uv_timer_start(&run->timer, on_end_noticed, 0, 0);
}

struct process *run_add(struct run *run, const Wire__Hello *hello, pid_t pid)
{
    static const struct process_events events = {binary_for_process, on_process_ended};
    run->burden.nodes = howmany(run->facts.world_size, run->processes.count + 1);
    return *array_push(&run->processes) = process_create(run->loop, hello, pid, &events, run);
}

static void add_launcher_key(struct run *run, const char *key)
{
    for (size_t i = 0; i < run->launcher_keys.count; i++) {
        if (strcmp(run->launcher_keys.items[i], key) == 0)
            return;
    }
    *array_push(&run->launcher_keys) = must_strdup(key);
}

/* The job waits for its last save, and a first one makes the file, compiles the statements and
 * reads symbols. Most runs without MPI are launchers, which will be withdrawn; and a trace is best
 * begun when its paths have names. */
static void rehearse(struct run *run, const Wire__Hello *hello)
{
    bool is_first = !run->is_greeted;
    run->is_greeted = true;
    if (!is_first || !run->facts.mpi_library || hello->pool_attached)
        return;
    run->current = (struct job){.wanted = true, .is_rehearsal = true, .is_of_all = true};
    refresh_processes(run, true);
    take_snapshot(run, &run->current);
    uv_queue_work(run->loop, &run->work, save, after_save);
}

void run_greet(struct run *run, const Wire__Hello *hello)
{
    run->problem_told |= hello->problem_told;
    if (hello->store_inode)
        run->store_inode = hello->store_inode;
    pause_merge(&run->pause, hello->pause);
    for (size_t i = 0; i < hello->n_launcher_keys; i++)
        add_launcher_key(run, hello->launcher_keys[i]);
    rehearse(run, hello);
}

void run_await_stored(struct run *run, struct waiter waiter)
{
    want(run, SAVE_STORE, &waiter);
    uv_timer_start(&run->timer, on_end_noticed, 0, 0);
}

void run_await_published(struct run *run, struct waiter waiter)
{
    /* If the last publish is under way, with nothing after it, that one will do. */
    if (run->current.wanted && run->current.what == SAVE_FINAL && !run->next.wanted &&
        !run_goes_on(run)) {
        if (waiter.done)
            *array_push(&run->current.waiters) = waiter;
        return;
    }
    want(run, SAVE_WHOLE, waiter.done ? &waiter : NULL);
    start_next_job(run);
}

void run_publish_now(struct run *run, struct waiter waiter)
{
    refresh_processes(run, true);
    run_await_published(run, waiter);
}

void run_abandon(struct run *run)
{
    run->fate = ABANDONED;
    run_publish_now(run, (struct waiter){0});
}

void run_withdraw(struct run *run)
{
    run->fate = WITHDRAWN;
    close_run(run);
}
