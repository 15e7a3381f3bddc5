#include "cli/wrap/prepare.h"

#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>

#include "build_config.h"
#include "cli/wrap/admit.h"
#include "cli/wrap/counters.h"
#include "cli/wrap/preload.h"
#include "cli/wrap/sample.h"
#include "client-lib/places.h"
#include "client-lib/site.h"
#include "client-lib/wrapped.h"
#include "sql/alias.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/proc.h"
#include "support/sampling.h"
#include "support/text.h"

struct paths {
    char agent[PATH_MAX], daemon[PATH_MAX], store[PATH_MAX], runtime[PATH_MAX];
};

static int find_parts(char agent[PATH_MAX], char daemon[PATH_MAX], struct error *error)
{
    if (path_beside(agent, "/proc/self/exe", PERFD_AGENT_FROM_BINDIR, error) < 0 ||
        path_beside(daemon, agent, PERFD_DAEMON_FROM_LIBDIR, error) < 0)
        return -1;
    if (access(daemon, X_OK) < 0)
        return error_errno(error, "cannot start the daemon %s", daemon);
    if (strpbrk(agent, ":;$"))
        return error_set(error, "the loader cannot take a path with \":\", \";\" or \"$\": %s",
                         agent);
    return 0;
}

static int find_paths(struct paths *paths, const struct options *options,
                      const struct config *config, struct error *error)
{
    if (find_parts(paths->agent, paths->daemon, error) < 0 ||
        (!options->pause_only && site_store(paths->store, config, options->store, error) < 0))
        return -1;
    return site_runtime(paths->runtime, config, error);
}

/* These faults would otherwise show only at the end, and a killed job would never hear of them. */
static void look_ahead(const char *store, const char *runtime, struct error *warning)
{
    struct statvfs disk;
    AUTO_FREE char *inside = must_format("%s/.", store);
    if (make_directories(store, warning) < 0 ||
        (access(inside, W_OK | X_OK) < 0 && error_errno(warning, "cannot write to it") < 0))
        error_set(warning, "the store %s is not usable (%s); results will stay on each node, in %s",
                  store, warning->text, runtime);
    else if (statvfs(runtime, &disk) == 0 && disk.f_blocks > 0 &&
             (geteuid() == 0 ? disk.f_bfree : disk.f_bavail) == 0)
        error_set(warning,
                  "the runtime directory %s is full (no space left), so results are kept in "
                  "memory until they are published",
                  runtime);
}

void prepare_undo(void)
{
    preload_undo();
    unsetenv(WRAPPED_VARIABLE);
}

static void name_job(const struct options *options, const struct launch *launch,
                     char job[PROTOCOL_NAME_LIMIT + 1])
{
    const char *given = options->job ? options->job : launch_batch_job();
    if (given)
        snprintf(job, PROTOCOL_NAME_LIMIT + 1, "%s", given);
    else
        launch_name_job(launch->key, job);
}

/* Without MPI, the processes of one launch that run one program are a run. */
static void introduce(struct wrapped *wrapped, const struct task *task, const struct launch *launch)
{
    wrapped->pid = task->pid;
    wrapped->token = proc_token(wrapped->pid);
    wrapped->uid = geteuid();
    memmove(wrapped->keys + 1, wrapped->keys, sizeof wrapped->keys - sizeof wrapped->keys[0]);
    wrapped->keys[0] = hash_text(launch->size > 1 ? launch->key : wrapped->token, task->program);
    wrapped->start = clock_stamp(true);
    wrapped_export(wrapped);
}

static void export_settings(const struct paths *paths, const char *job, const struct config *config)
{
    AUTO_FREE char *base = must_directory_of(paths->runtime);
    setenv("PERFD_RUNTIME_DIR", base, 1);
    if (paths->store[0])
        setenv("PERFD_STORE", paths->store, 1);
    /* The batch system's id must not pass on to the jobs that this one submits. */
    if (!launch_batch_job())
        setenv("PERFD_JOB", job, 1);
    AUTO_FREE char *interval = must_format("%.3f", config->interval_s);
    if (config->interval_s > 0 && !text_from_environment("PERFD_INTERVAL"))
        setenv("PERFD_INTERVAL", interval, 1);
    /* Apart from the user's own rate, which alone may cost the program a signal. */
    if (!config->summary_counters && !text_from_environment("PERFD_SUMMARY_COUNTERS"))
        setenv("PERFD_SUMMARY_COUNTERS", "off", 1);
    if (config->sample)
        setenv(SAMPLE_SITE_VARIABLE, config->sample, 1);
}

/* Users know a task of a job array by the array's id and its index. */
static void name_array_task(const char *store, const char *job)
{
    const char *array = text_from_environment("SLURM_ARRAY_JOB_ID");
    const char *index = text_from_environment("SLURM_ARRAY_TASK_ID");
    AUTO_FREE char *alias = array && index ? must_format("%s_%s", array, index) : NULL;
    if (alias && strcmp(alias, job) != 0)
        alias_add(store, alias, job);
}

static bool asks_for_counters(const struct options *options)
{
    return options->pause_only || counters_are_wanted();
}

static bool is_inherited(const char *job)
{
    struct wrapped outer;
    const char *outer_job = text_from_environment("PERFD_JOB");
    outer_job = outer_job ? outer_job : launch_batch_job();
    return wrapped_import(&outer) && outer_job && strcmp(outer_job, job) == 0;
}

int prepare(const struct options *options, const struct task *task, const struct launch *launch,
            bool may_preload, struct prepared *prepared, struct error *error)
{
    *prepared = (struct prepared){0};
    struct error *warning = &prepared->warning;
    CLEANUP(config_clear) struct config config;
    if (config_load(&config, NULL, warning) < 0)
        error_set(warning, "%s; going on with the rest of the site's settings", warning->text);
    struct paths paths = {0};
    if (find_paths(&paths, options, &config, error) < 0)
        return -1;

    struct applicant applicant = {task->pid != getpid(), task->is_chosen,
                                  asks_for_counters(options), paths.runtime, paths.daemon};
    struct admission admission = admit(&config, &applicant, warning);
    prepared->is_paused = admission.monitors == WIRE__PAUSE__STATE__PAUSED;
    const char *runtime = admission.runtime[0] ? admission.runtime : paths.runtime;
    AUTO_CLOSE int directory = options->pause_only ? -1 : places_open_runtime(runtime, true, error);
    if (directory < 0 && !options->pause_only)
        return -1;

    name_job(options, launch, prepared->job);
    prepared->is_inherited = is_inherited(prepared->job);
    bool looks_ahead = !options->pause_only && launch->first_on_node && !warning->text[0];
    if (looks_ahead)
        look_ahead(paths.store, runtime, warning);
    if (!options->pause_only && launch->rank == 0)
        name_array_task(paths.store, prepared->job);

    struct wrapped wrapped;
    wrapped_import(&wrapped);
    wrapped.problem_told = looks_ahead && warning->text[0];
    wrapped.wanted_pause =
        prepared->is_paused || admission.monitors == WIRE__PAUSE__STATE__NOT_PAUSED;
    options_export(options);
    if (!options->pause_only)
        counters_export(paths.agent, launch->rank == 0);
    export_settings(&paths, prepared->job, &config);
    admission_export(&admission);
    introduce(&wrapped, task, launch);
    /* A keeper needs the agent's word of the end, even if nothing is recorded. */
    if (may_preload && (!options->pause_only || admission.keeper_wait_ms))
        preload(paths.agent, options->pause_only ? 0 : options->groups, sample_prepare(options),
                warning);
    return 0;
}
