#include "collectd/service/monitors.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>
#include <sys/stat.h>

#include "collectd/daemon.h"
#include "collectd/service/child.h"
#include "collectd/service/log.h"
#include "collectd/service/watch.h"
#include "support/cleanup.h"
#include "support/proc.h"

#define FIRST_RETRY_MS 500
#define LONGEST_RETRY_MS 60000

struct entry {
    STAILQ_ENTRY(entry) link;
    struct monitors *monitors;
    char *name;
    const struct monitor_config *config; /* NULL if the site no longer has it */

    /* As of the last step's end. Until we have taken one, an earlier service's may be under way. */
    bool is_known;
    enum monitor_state state;
    struct error problem;
    uint64_t failed_pauses, failed_resumes;

    struct watch *step;
    bool is_pausing; /* the latest step */
    uv_timer_t retry;
    uint64_t retry_ms;
};

struct monitors {
    uv_loop_t *loop;
    void (*on_change)(void *owner);
    void *owner;
    STAILQ_HEAD(, entry) entries;
};

#define EACH(entry, monitors)                                             \
    for (struct entry *entry = STAILQ_FIRST(&(monitors)->entries); entry; \
         entry = STAILQ_NEXT(entry, link))

static struct entry *find_or_add(struct monitors *monitors, const char *name)
{
    EACH (entry, monitors) {
        if (strcmp(entry->name, name) == 0)
            return entry;
    }
    struct entry *entry = must_calloc(1, sizeof *entry);
    *entry = (struct entry){.monitors = monitors, .name = must_strdup(name), .is_known = true};
    uv_timer_init(monitors->loop, &entry->retry);
    entry->retry.data = entry;
    STAILQ_INSERT_TAIL(&monitors->entries, entry, link);
    return entry;
}

struct monitors *monitors_create(uv_loop_t *loop, void (*on_change)(void *owner), void *owner)
{
    struct monitors *monitors = must_calloc(1, sizeof *monitors);
    *monitors = (struct monitors){.loop = loop, .on_change = on_change, .owner = owner};
    STAILQ_INIT(&monitors->entries);

    AUTO_CLOSEDIR DIR *files = opendir(".");
    for (struct dirent *file; files && (file = readdir(files));) {
        if (fnmatch("*" MONITOR_LOCK_SUFFIX, file->d_name, 0) != 0)
            continue;
        *strrchr(file->d_name, '.') = '\0';
        find_or_add(monitors, file->d_name)->is_known = false;
    }
    return monitors;
}

void monitors_configure(struct monitors *monitors, const struct config *config)
{
    EACH (entry, monitors)
        entry->config = NULL;
    for (size_t i = 0; i < config->monitors.count; i++)
        find_or_add(monitors, config->monitors.items[i].name)->config = &config->monitors.items[i];
}

static void on_retry(uv_timer_t *timer)
{
    struct entry *entry = timer->data;
    entry->monitors->on_change(entry->monitors->owner);
}

/* A pause is tried once for as long as it is wanted, and a resume until it works. */
static void take_result(struct entry *entry)
{
    /* A first step may only have found an earlier service's failure. */
    bool was_known = entry->is_known;
    entry->is_known = true;
    entry->state = monitor_read(
        entry->name, entry->is_pausing ? MONITOR_NOT_PAUSED : MONITOR_NOT_RESUMED, &entry->problem);
    entry->failed_pauses += entry->is_pausing && was_known && entry->state != MONITOR_PAUSED;
    entry->failed_resumes += !entry->is_pausing && entry->state != MONITOR_RUNNING;
    if (entry->is_pausing && entry->state != MONITOR_PAUSED && entry->state != MONITOR_NOT_PAUSED) {
        entry->state = MONITOR_NOT_PAUSED;
        error_set(&entry->problem, "its state cannot be recorded, so no hook was run");
    }
    if (entry->is_pausing || entry->state == MONITOR_RUNNING) {
        entry->retry_ms = 0;
    } else {
        entry->retry_ms = MIN(MAX(2 * entry->retry_ms, FIRST_RETRY_MS), LONGEST_RETRY_MS);
        uv_timer_start(&entry->retry, on_retry, entry->retry_ms, 0);
    }
}

static void on_step_over(void *owner)
{
    struct entry *entry = owner;
    watch_destroy(TAKE(entry->step));
    take_result(entry);
    entry->monitors->on_change(entry->monitors->owner);
}

static enum monitor_aim aim_of(const struct entry *entry)
{
    if (entry->is_pausing)
        return MONITOR_PAUSE;
    struct stat directory;
    bool are_records_gone = stat(".", &directory) == 0 && directory.st_nlink == 0;
    return entry->state == MONITOR_PAUSED || are_records_gone ? MONITOR_RESUME_ANYWAY
                                                              : MONITOR_RESUME;
}

static void start_step(struct entry *entry, bool pause)
{
    uv_timer_stop(&entry->retry);
    entry->is_pausing = pause;
    pid_t parent = getpid(), pid = child_fork();
    if (pid == 0) {
        daemon_close_above(STDERR_FILENO, -1);
        monitor_step(entry->name, entry->config, aim_of(entry), parent);
        _exit(EXIT_SUCCESS);
    }
    if (pid > 0) {
        entry->step =
            watch_create(entry->monitors->loop, pid, proc_token(pid), on_step_over, entry);
        return;
    }
    struct error error;
    error_errno(&error, "cannot start its hook");
    log_line(LOG_ERR, "monitor %s: %s", entry->name, error.text);
    take_result(entry);
    entry->problem = error;
}

static bool is_due(const struct entry *entry, bool pause)
{
    if (!entry->is_known)
        return true;
    if (pause)
        return entry->state == MONITOR_RUNNING || entry->state == MONITOR_NOT_RESUMED;
    return entry->state != MONITOR_RUNNING && !uv_is_active((uv_handle_t *)&entry->retry);
}

void monitors_drive(struct monitors *monitors, bool pause)
{
    EACH (entry, monitors) {
        if (!entry->step && is_due(entry, pause && entry->config))
            start_step(entry, pause && entry->config);
    }
}

bool monitors_are_settled(const struct monitors *monitors)
{
    EACH (entry, monitors) {
        if (entry->step)
            return false;
    }
    return true;
}

bool monitors_are_at_rest(const struct monitors *monitors)
{
    EACH (entry, monitors) {
        if (entry->step || !entry->is_known || entry->state != MONITOR_RUNNING)
            return false;
    }
    return true;
}

int monitors_check_paused(const struct monitors *monitors, struct error *error)
{
    EACH (entry, monitors) {
        if (entry->config && entry->state != MONITOR_PAUSED)
            return error_set(error, "monitor %s: %s", entry->name, entry->problem.text);
    }
    return 0;
}

void monitors_describe(const struct monitors *monitors, FILE *out)
{
    static const char *const states[] = {
        [MONITOR_RUNNING] = "running",
        [MONITOR_PAUSED] = "paused",
        [MONITOR_NOT_PAUSED] = "not paused: ",
        [MONITOR_NOT_RESUMED] = "not resumed yet: ",
    };
    EACH (entry, monitors) {
        if (entry->step)
            fprintf(out, "monitor %s: %s\n", entry->name,
                    entry->is_pausing ? "pausing" : "resuming");
        else if (entry->config || entry->state != MONITOR_RUNNING)
            fprintf(out, "monitor %s: %s%s\n", entry->name, states[entry->state],
                    entry->problem.text);
    }
}

struct monitor_status *monitors_list(const struct monitors *monitors, size_t *count)
{
    ARRAY(struct monitor_status) list = {0};
    EACH (entry, monitors) {
        if (entry->is_known && (entry->config || entry->state != MONITOR_RUNNING))
            *array_push(&list) = (struct monitor_status){
                entry->name, entry->state, entry->failed_pauses, entry->failed_resumes};
    }
    *count = list.count;
    return list.items;
}
