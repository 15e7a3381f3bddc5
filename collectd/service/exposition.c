#include "collectd/service/exposition.h"

#include <math.h>
#include <stdlib.h>

#include "build_config.h"
#include "proto/clock.h"
#include "support/text.h"

struct family {
    const char *name, *help;
};

static const struct family job_families[FIGURE_KINDS] = {
    [FIGURE(RANKS)] = {"job_ranks", "Ranks on this node, running or ended."},
    [FIGURE(RUNNING_RANKS)] = {"job_running_ranks", "Ranks that still run on this node."},
    [FIGURE(WORLD_RANKS)] = {"job_world_ranks", "Ranks on all nodes."},
    [FIGURE(START)] = {"job_start_time_seconds", "When the first rank here started."},
    [FIGURE(ELAPSED_S)] = {"job_elapsed_seconds", "Elapsed time of the longest rank."},
    [FIGURE(RANK_S)] = {"job_rank_seconds_total", "Elapsed time, summed over the ranks."},
    [FIGURE(CPU_S)] = {"job_cpu_seconds_total", "CPU time of the ranks' threads."},
    [FIGURE(MPI_S)] = {"job_mpi_seconds_total", "Time in MPI, summed over the ranks."},
    [FIGURE(MPI_SHARE)] = {"job_mpi_ratio", "Share of the ranks' time so far that was in MPI."},
    [FIGURE(MPI_ESTIMATED)] = {"job_mpi_estimated", "1 if the time in MPI is partly an estimate."},
    [FIGURE(LOAD_BALANCE)] = {"job_load_balance_ratio",
                              "The average rank's time outside MPI, over the longest."},
    [FIGURE(LONGEST_WAIT_S)] = {"job_open_mpi_call_seconds",
                                "Age of the oldest MPI call that has not returned."},
    [FIGURE(SENT_MESSAGES)] = {"job_sent_messages_total", "Point-to-point messages sent."},
    [FIGURE(SENT_BYTES)] = {"job_sent_bytes_total", "Bytes sent in point-to-point messages."},
    [FIGURE(RSS_BYTES)] = {"job_resident_memory_bytes", "Resident memory of the running ranks."},
    [FIGURE(PEAK_RSS_BYTES)] = {"job_rank_peak_memory_bytes",
                                "The most resident memory that one rank has had."},
    [FIGURE(HEAP_BYTES)] = {"job_heap_bytes", "Bytes allocated and not yet freed."},
    [FIGURE(READ_BYTES)] = {"job_read_bytes_total", "Bytes read from files, pipes and sockets."},
    [FIGURE(WRITTEN_BYTES)] = {"job_written_bytes_total",
                               "Bytes written to files, pipes and sockets."},
};

/* A family's head comes with its first sample, so one without any leaves no trace. */
struct page {
    FILE *out;
    struct family family;
    bool has_head, has_labels;
};

static void begin_family(struct page *page, const char *name, const char *help)
{
    page->family = (struct family){name, help};
    page->has_head = false;
}

/* The two formats want different names in a counter's TYPE line, and both do without one. */
static void begin_sample(struct page *page)
{
    const char *name = page->family.name;
    if (!page->has_head)
        fprintf(page->out, "# HELP perfd_%s %s\n", name, page->family.help);
    if (!page->has_head && !text_ends_with(name, "_total"))
        fprintf(page->out, "# TYPE perfd_%s gauge\n", name);
    fprintf(page->out, "perfd_%s", name);
    page->has_head = true;
    page->has_labels = false;
}

/* `text` is printable. */
static void add_label(struct page *page, const char *name, const char *text)
{
    fprintf(page->out, "%c%s=\"", page->has_labels ? ',' : '{', name);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            fputc('\\', page->out);
        fputc(*text, page->out);
    }
    fputc('"', page->out);
    page->has_labels = true;
}

static void end_sample(struct page *page, double value)
{
    fprintf(page->out, "%s %.*f\n", page->has_labels ? "}" : "", value == floor(value) ? 0 : 6,
            fabs(value));
}

static void print_single(struct page *page, const char *name, const char *help, double value)
{
    begin_family(page, name, help);
    begin_sample(page);
    end_sample(page, value);
}

static void print_labelled(struct page *page, const char *label, const char *text, double value)
{
    begin_sample(page);
    add_label(page, label, text);
    end_sample(page, value);
}

/* Prometheus has a label of its own that is named `job`. */
static void begin_run_sample(struct page *page, const struct shown_run *run)
{
    char uid[16];
    snprintf(uid, sizeof uid, "%u", run->uid);
    begin_sample(page);
    add_label(page, "job_id", run->job);
    add_label(page, "run", run->key);
    add_label(page, "program", run->program);
    add_label(page, "uid", uid);
    add_label(page, "slurm_job", run->slurm_job);
}

static void print_counts(struct page *page, const struct board_view *view, bool estimates)
{
    for (size_t i = 0; i < view->count; i++) {
        for (size_t event = 0; event < view->runs[i]->counts.count; event++) {
            const struct shown_count *count = &view->runs[i]->counts.items[event];
            begin_run_sample(page, view->runs[i]);
            add_label(page, "event", count->event);
            end_sample(page, estimates ? count->is_estimate : (double)count->value);
        }
    }
}

static void print_runs(struct page *page, const struct board_view *view)
{
    for (size_t figure = FIGURE(NONE) + 1; figure < FIGURE_KINDS; figure++) {
        begin_family(page, job_families[figure].name, job_families[figure].help);
        for (size_t i = 0; i < view->count; i++) {
            if (!isnan(view->runs[i]->figures[figure])) {
                begin_run_sample(page, view->runs[i]);
                end_sample(page, view->runs[i]->figures[figure]);
            }
        }
    }
    begin_family(page, "job_events_total",
                 "A hardware or software counter, summed over the ranks.");
    print_counts(page, view, false);
    begin_family(page, "job_events_estimated", "1 if that counter is an estimate.");
    print_counts(page, view, true);
    print_single(page, "runs", "Runs whose figures are in this file.", (double)view->count);
    print_single(page, "omitted_runs", "Runs that a limit keeps out of this file.",
                 (double)view->left_out);
}

static void print_members(struct page *page, const struct exposed *service,
                          const struct board_view *view)
{
    double collectors = 0, programs = 0;
    const struct member *member;
    TAILQ_FOREACH (member, &service->roster->members, link) {
        collectors += member->role == ROLE_COLLECTOR;
        programs += member->role != ROLE_COLLECTOR;
    }
    print_single(page, "profiled_processes", "Profiled processes that the service follows.",
                 programs);
    print_single(page, "collectors", "Running collectors that the service has started.",
                 collectors);
    print_single(page, "silent_collectors", "Collectors that do not answer.", (double)view->silent);
    print_single(page, "collectors_started_total", "Collectors started.",
                 (double)service->health->collectors_started);
}

static void print_hook_failures(struct page *page, const char *monitor, const char *hook,
                                uint64_t failures)
{
    begin_sample(page);
    add_label(page, "monitor", monitor);
    add_label(page, "hook", hook);
    end_sample(page, (double)failures);
}

static void print_monitors(struct page *page, const struct monitors *monitors)
{
    size_t count;
    struct monitor_status *all = monitors_list(monitors, &count);
    begin_family(page, "monitor_paused", "1 while the monitor is paused, or its resume is owed.");
    for (size_t i = 0; i < count; i++)
        print_labelled(page, "monitor", all[i].name,
                       all[i].state == MONITOR_PAUSED || all[i].state == MONITOR_NOT_RESUMED);
    begin_family(page, "monitor_failing", "1 if the monitor's last hook has failed.");
    for (size_t i = 0; i < count; i++)
        print_labelled(page, "monitor", all[i].name,
                       all[i].state == MONITOR_NOT_PAUSED || all[i].state == MONITOR_NOT_RESUMED);
    begin_family(page, "hook_failures_total", "Hooks that failed, timed out or could not be run.");
    for (size_t i = 0; i < count; i++) {
        print_hook_failures(page, all[i].name, "pause", all[i].failed_pauses);
        print_hook_failures(page, all[i].name, "resume", all[i].failed_resumes);
    }
    free(all);
}

static void print_health(struct page *page, const struct health *health)
{
    static const char *const reasons[REFUSAL_KINDS] = {
        [REFUSAL_OTHER] = "other",
        [REFUSAL_MAX_CONNECTIONS] = "max_connections",
        [REFUSAL_MAX_COLLECTORS] = "max_collectors",
        [REFUSAL_MAX_RATE] = "max_rate",
    };
    begin_family(page, "refusals_total", "Connections and requests that the service has refused.");
    for (size_t i = 0; i < REFUSAL_KINDS; i++)
        print_labelled(page, "reason", reasons[i], (double)health->refusals[i]);
    begin_family(page, "reloads_total", "Reloads of the configuration.");
    print_labelled(page, "result", "ok", (double)health->reloads);
    print_labelled(page, "result", "failed", (double)health->failed_reloads);
    print_single(page, "last_reload_failed", "1 while a faulty configuration is passed over.",
                 health->last_reload_failed);
    print_single(page, "start_time_seconds", "When the service started.", health->start_s);
    begin_family(page, "build_info", "The service's release.");
    print_labelled(page, "version", PERFD_VERSION, 1);
}

void exposition_print(const struct exposed *service, const struct board_view *view, FILE *out)
{
    struct page page = {.out = out};
    print_runs(&page, view);
    print_members(&page, service, view);
    print_monitors(&page, service->monitors);
    print_health(&page, service->health);
    print_single(&page, "metrics_write_failures_total", "Writes of this file that have failed.",
                 (double)service->write_failures);
    print_single(&page, "metrics_interval_seconds", "The longest time between two writes.",
                 service->interval_s);
    print_single(&page, "metrics_write_time_seconds", "When this file was written.",
                 clock_wall_s());
    fputs("# EOF\n", out);
}
