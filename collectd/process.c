#include "collectd/process.h"

#include <poll.h>
#include <sys/param.h>

#include "collectd/salvage.h"
#include "collectd/sampling/sampler.h"
#include "collectd/series/timeline.h"
#include "collectd/snapshot.h"
#include "collectd/trace/tracer.h"
#include "support/cleanup.h"
#include "support/proc.h"

#define USUAL_INTERVAL_MS 1000
#define LEAST_PULSE_MS 50
#define PATIENCE_MS 200 /* for a batch that is late */

/* With more processes than this, their memory is read only so often each second, in all. */
#define MEMORY_READINGS_PER_S 64.0
static size_t process_count;

struct watch {
    uv_poll_t poll;
    int pidfd;
};

struct process {
    uv_loop_t *loop;
    const struct process_events *events;
    void *owner;
    struct record record;
    struct salvage *salvage;
    struct watch *watch; /* without one, process_refresh looks */
    struct summary *summary;
    struct usage_watch *usage;
    struct timeline timeline;
    struct observer observer;
    uv_timer_t *pulse; /* takes the readings of a process that sends no batches */
    uint64_t interval_ms;
    bool changed;
    bool heard; /* a batch came since the last refresh */
};

struct process *process_create(uv_loop_t *loop, const Wire__Hello *hello, pid_t pid,
                               const struct process_events *events, void *owner)
{
    struct process *process = must_calloc(1, sizeof *process);
    process_count++;
    process->loop = loop;
    process->events = events;
    process->owner = owner;
    process->record = (struct record){
        .token = hello->token, .rank = hello->rank, .pid = pid, .is_mpi = hello->mpi_library[0]};
    return process;
}

static void free_watch(uv_handle_t *handle)
{
    struct watch *watch = (struct watch *)handle;
    close(watch->pidfd);
    free(watch);
}

static void free_pulse(uv_handle_t *pulse)
{
    free(pulse);
}

static void let_go(struct process *process)
{
    if (process->watch)
        uv_close((uv_handle_t *)TAKE(process->watch), free_watch);
    if (process->pulse)
        uv_close((uv_handle_t *)TAKE(process->pulse), free_pulse);
    summary_release(TAKE(process->summary));
    usage_watch_destroy(TAKE(process->usage));
    salvage_destroy(TAKE(process->salvage));
}

void process_destroy(struct process *process)
{
    let_go(process);
    timeline_clear(&process->timeline);
    observer_clear(&process->observer);
    record_clear(&process->record);
    free(process);
    process_count--;
}

static void note_memory(struct process *process)
{
    struct record *record = &process->record;
    uint64_t bytes = proc_memory(record->pid).max_rss_bytes;
    record->max_rss_bytes = MAX(record->max_rss_bytes, bytes);
}

static void note_summary(struct process *process)
{
    FOR_TALLIES (own_count, &process->record.profile, TALLY_PROCESS_COUNT) {
        summary_stop(process->summary);
        process->record.summary = (struct summary_counts){.has_yielded = true};
        return;
    }
    if (process->summary)
        summary_read(process->summary, &process->record.summary);
}

static void take_readings(struct process *process, bool is_last)
{
    note_summary(process);
    double rest_s = (double)process_count / MEMORY_READINGS_PER_S;
    process->timeline.memory_rest_s = rest_s > 1 ? rest_s - 0.5 : 0; /* readings come unevenly */
    timeline_read(&process->timeline, &process->record, is_last);
    activity_follow(&process->record.activity, &process->observer, &process->record.profile);
}

static int read_arena(struct process *process, struct salvaged *salvaged)
{
    struct error ignored;
    process->changed = true;
    return process->salvage
               ? salvage_read(process->salvage, &process->record.profile, process->events->binary,
                              process->owner, salvaged, &ignored)
               : -1;
}

static void on_pulse(uv_timer_t *pulse)
{
    struct salvaged salvaged;
    if (read_arena(pulse->data, &salvaged) == 0)
        take_readings(pulse->data, false);
}

static void start_pulse(struct process *process, uint64_t wait_ms)
{
    if (!process->pulse) {
        process->pulse = must_calloc(1, sizeof *process->pulse);
        uv_timer_init(process->loop, process->pulse);
        process->pulse->data = process;
    }
    uv_timer_start(process->pulse, on_pulse, wait_ms, process->interval_ms);
}

static void end(struct process *process, enum process_state state)
{
    take_readings(process, true);
    usage_watch_read(process->usage);
    proc_cpu_ns(process->record.pid, &process->record.last_cpu_ns);
    process->record.state = state;
    process->changed = true;
    let_go(process);
    sampler_end(process->record.samples);
    process->events->ended(process->owner);
}

static void end_without_goodbye(struct process *process)
{
    struct salvaged salvaged;
    if (read_arena(process, &salvaged) < 0) {
        end(process, PROCESS_LOST);
    } else if (salvaged.said_goodbye) {
        end(process, PROCESS_EXITED);
    } else {
        process->record.profile.losses[LOSS_TORN_ROWS] = salvaged.torn_rows;
        end(process, process->record.is_mpi ? PROCESS_KILLED : PROCESS_ENDED);
    }
}

static void on_death(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    end_without_goodbye(poll->data);
}

static void watch(struct process *process, int pidfd)
{
    struct watch *watch = must_calloc(1, sizeof *watch);
    if (process->watch || uv_poll_init(process->loop, &watch->poll, pidfd) < 0) {
        close(pidfd);
        free(watch);
        return;
    }
    watch->pidfd = pidfd;
    watch->poll.data = process;
    uv_poll_start(&watch->poll, UV_READABLE, on_death);
    process->watch = watch;
}

static void start_image(struct process *process, const Wire__Hello *hello)
{
    struct record *record = &process->record;
    free(record->program);
    free(record->command);
    profile_clear(&record->profile);
    timeline_clear(&process->timeline);
    activity_clear(&record->activity);
    observer_clear(&process->observer);
    record->readings.count = 0;
    salvage_destroy(TAKE(process->salvage));
    record->program = must_strdup(hello->program);
    record->command = must_strdup(hello->command);
    record->profile.start = stamp_from_wire(hello->start);
    process->record.image = hello->image;
}

bool process_greet(struct process *process, const Wire__Hello *hello, int arena, int pidfd)
{
    AUTO_CLOSE int arena_fd = arena;
    bool is_first = !process->record.program;
    if (pidfd >= 0)
        watch(process, pidfd);
    if (!is_first && process->record.is_mpi && hello->image != process->record.image)
        return false;
    if (is_first || hello->image != process->record.image)
        start_image(process, hello);

    struct target *former = process->record.samples;
    process->record.samples = sampler_follow(hello, process->record.pid, arena_fd);
    sampler_release(former);

    /* An arena that we cannot read costs only the salvage. */
    struct error ignored;
    if (!process->salvage && arena_fd >= 0)
        process->salvage = salvage_create(take_fd(&arena_fd), &ignored);
    if (!process->usage)
        process->usage =
            usage_watch_create(process->loop, process->record.pid, &process->record.usage);
    process->record.state = PROCESS_RUNNING;
    process->changed = true;
    note_memory(process);
    process->interval_ms =
        MAX(hello->interval_ms ? hello->interval_ms : USUAL_INTERVAL_MS, LEAST_PULSE_MS);
    start_pulse(process, process->interval_ms);
    return true;
}

void process_share_summary(struct process *process, struct summary **summary)
{
    if (!process->summary)
        process->summary = *summary ? summary_share(*summary) : summary_start(process->record.pid);
    if (!*summary)
        *summary = summary_share(process->summary);
    summary_look_again(process->summary);
}

void process_set_trace(struct process *process, struct tap *tap, bool is_traced)
{
    process->record.lacks_trace = is_traced && !tap;
    tracer_hold(tap);
    tracer_release(process->record.trace);
    process->record.trace = tap;
}

int process_take_batch(struct process *process, const Wire__Batch *batch, struct error *error)
{
    /* The arena may have been read while this waited in the socket, and told us more. */
    struct profile *profile = &process->record.profile;
    if (!process_is_running(process) ||
        (batch->now && batch->now->monotonic_ns < profile->now.monotonic_ns))
        return 0;
    process->changed = process->heard = true;
    if (process->salvage)
        salvage_rest(process->salvage);
    if (profile_merge(profile, batch, process->events->binary, process->owner, error) < 0)
        return -1;
    if (batch->ends_pass)
        take_readings(process, false);
    start_pulse(process, 2 * process->interval_ms + PATIENCE_MS);
    return 0;
}

void process_take_goodbye(struct process *process)
{
    struct salvaged salvaged;
    if (!process_is_running(process))
        return;
    note_memory(process);
    read_arena(process, &salvaged);
    end(process, PROCESS_EXITED);
}

void process_take_death(struct process *process)
{
    if (!process_is_running(process))
        return;
    note_memory(process);
    end_without_goodbye(process);
}

static bool is_alive(const struct process *process)
{
    if (!process->watch)
        return proc_alive(process->record.pid);
    return poll(&(struct pollfd){.fd = process->watch->pidfd, .events = POLLIN}, 1, 0) <= 0;
}

void process_refresh(struct process *process, bool always)
{
    struct salvaged salvaged;
    if (!process_is_running(process))
        return;
    if (!is_alive(process)) {
        end_without_goodbye(process);
        return;
    }
    note_memory(process);
    /* A trace needs the names of paths that no batch has had yet. */
    if (always || !process->heard || process->record.trace)
        read_arena(process, &salvaged);
    note_summary(process);
    process->heard = false;
}

const struct record *process_record(const struct process *process)
{
    return &process->record;
}

struct record process_copy_record(struct process *process)
{
    struct record *record = &process->record;
    if (process_is_running(process))
        activity_measure(&record->activity, &process->observer, &record->profile, record->pid);
    return record_copy(record);
}

uint64_t process_image(const struct process *process)
{
    return process->record.image;
}

bool process_take_changed(struct process *process)
{
    bool changed = process->changed;
    process->changed = false;
    return changed;
}
