#include "collectd/service/monitor.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "collectd/service/hook.h"
#include "collectd/service/log.h"
#include "collectd/service/state_file.h"
#include "support/cleanup.h"
#include "support/words.h"

#define CUT_SHORT "its hook was cut short"

static const char *const state_names[] = {
    [MONITOR_PAUSED] = "paused",
    [MONITOR_NOT_PAUSED] = "not paused",
    [MONITOR_NOT_RESUMED] = "not resumed",
};

/* What the file holds. A running monitor has none. */
struct memo {
    enum monitor_state state;
    char **resume; /* no words if there is nothing to undo */
    double timeout_s;
    struct error problem;
};

static void memo_clear(struct memo *memo)
{
    words_free(memo->resume);
}

static char *file_of(const char *name)
{
    return must_format("%s.state", name);
}

static struct memo recall(const char *name)
{
    struct memo memo = {0};
    AUTO_FREE char *file = file_of(name);
    json_auto_t *value = state_file_read(file);
    json_t *resume;
    const char *state, *problem;
    if (json_unpack(value, "{s:s, s:o, s:F, s:s}", "state", &state, "resume", &resume, "timeout_s",
                    &memo.timeout_s, "problem", &problem) < 0)
        return memo;

    memo.state = MONITOR_NOT_RESUMED;
    while (memo.state > MONITOR_PAUSED && strcmp(state, state_names[memo.state]) != 0)
        memo.state--;
    memo.resume = must_calloc(json_array_size(resume) + 1, sizeof *memo.resume);
    for (size_t i = 0; json_is_string(json_array_get(resume, i)); i++)
        memo.resume[i] = must_strdup(json_string_value(json_array_get(resume, i)));
    error_set(&memo.problem, "%s", problem);
    return memo;
}

static int record(const char *name, const struct memo *memo, enum monitor_state state,
                  const char *problem)
{
    json_t *resume = json_array();
    for (char **word = memo->resume; *word && resume; word++) {
        if (json_array_append_new(resume, json_string(*word)) < 0)
            json_decref(TAKE(resume));
    }
    json_t *value = json_pack("{s:s, s:o, s:f, s:s}", "state", state_names[state], "resume", resume,
                              "timeout_s", memo->timeout_s, "problem", problem);
    struct error error;
    AUTO_FREE char *file = file_of(name);
    if (state_file_write(file, value, true, &error) == 0)
        return 0;
    log_line(LOG_ERR, "monitor %s: cannot record its state: %s", name, error.text);
    return -1;
}

enum monitor_state monitor_read(const char *name, enum monitor_state unreadable,
                                struct error *problem)
{
    AUTO_FREE char *file = file_of(name);
    AUTO_CLOSE int probe = open(file, O_RDONLY | O_CLOEXEC);
    if (probe < 0 && access(file, F_OK) == 0) {
        error_errno(problem, "its state cannot be read");
        return unreadable;
    }
    cleanup_close(&probe);
    CLEANUP(memo_clear) struct memo memo = recall(name);
    *problem = memo.problem;
    return memo.state;
}

static char **systemctl(const char *verb, const char *unit)
{
    return words_copy((const char *[]){"systemctl", "--no-ask-password", verb, "--", unit, NULL});
}

/* The exit status would not tell it from one that is about to start. */
static bool is_inactive(const struct monitor_config *config)
{
    struct error ignored;
    char state[16] = "";
    AUTO_WORDS char **ask = systemctl("is-active", config->unit);
    AUTO_CLOSE int answer = memfd_create("state", MFD_CLOEXEC);
    hook_run(ask, config->timeout_s, answer, &ignored);
    return pread(answer, state, sizeof state - 1, 0) > 0 &&
           (strcmp(state, "inactive\n") == 0 || strcmp(state, "failed\n") == 0);
}

static char **resume_command(const struct monitor_config *config)
{
    return config->unit ? systemctl("start", config->unit) : words_copy((void *)config->resume);
}

static void pause_monitor(const struct monitor_config *config, const struct memo *before)
{
    const char *name = config->name, *unit = config->unit;
    AUTO_WORDS char **pause = unit ? systemctl("stop", unit) : words_copy((void *)config->pause);
    CLEANUP(memo_clear) struct memo memo = {.timeout_s = config->timeout_s};
    /* A unit that the admin has stopped stays stopped. */
    if (unit && before->state == MONITOR_RUNNING && is_inactive(config))
        memo.resume = words_copy((const char *[]){NULL});
    else
        memo.resume = resume_command(config);

    if (record(name, &memo, MONITOR_NOT_PAUSED, CUT_SHORT) < 0)
        return;
    if (hook_run(pause, memo.timeout_s, STDERR_FILENO, &memo.problem) == 0) {
        log_line(LOG_INFO, "monitor %s is paused", name);
        record(name, &memo, MONITOR_PAUSED, "");
    } else {
        log_line(LOG_ERR, "monitor %s: the pause failed: %s", name, memo.problem.text);
        record(name, &memo, MONITOR_NOT_PAUSED, memo.problem.text);
    }
}

/* A full disk must not keep a monitor down, so this goes on if the record fails. */
static void resume_monitor(const char *name, struct memo *memo)
{
    AUTO_FREE char *file = file_of(name);
    record(name, memo, MONITOR_NOT_RESUMED, CUT_SHORT);
    if (!memo->resume[0] ||
        hook_run(memo->resume, memo->timeout_s, STDERR_FILENO, &memo->problem) == 0) {
        unlink(file);
        log_line(LOG_INFO, "monitor %s is resumed", name);
    } else {
        log_line(LOG_ERR, "monitor %s: the resume failed, and will be tried again: %s", name,
                 memo->problem.text);
        record(name, memo, MONITOR_NOT_RESUMED, memo->problem.text);
    }
}

void monitor_step(const char *name, const struct monitor_config *config, enum monitor_aim aim,
                  pid_t parent)
{
    struct error error;
    AUTO_FREE char *lock_file = must_format("%s" MONITOR_LOCK_SUFFIX, name);
    AUTO_CLOSE int lock = state_file_lock(lock_file, NULL, &error);
    if (lock < 0)
        log_line(LOG_ERR, "monitor %s: %s", name, error.text);
    if ((lock < 0 && aim == MONITOR_PAUSE) || getppid() != parent)
        return;

    setenv("PERFD_MONITOR", name, 1);
    CLEANUP(memo_clear) struct memo memo = recall(name);
    if (aim == MONITOR_RESUME_ANYWAY && config && memo.state == MONITOR_RUNNING)
        memo = (struct memo){.state = MONITOR_PAUSED,
                             .resume = resume_command(config),
                             .timeout_s = config->timeout_s};
    if (aim == MONITOR_PAUSE &&
        (memo.state == MONITOR_RUNNING || memo.state == MONITOR_NOT_RESUMED))
        pause_monitor(config, &memo);
    else if (aim != MONITOR_PAUSE && memo.state != MONITOR_RUNNING)
        resume_monitor(name, &memo);
}
