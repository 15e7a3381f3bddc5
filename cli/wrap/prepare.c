#include "cli/wrap/prepare.h"

#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>

#include "build_config.h"
#include "cli/site.h"
#include "cli/wrap/select.h"
#include "client-lib/places.h"
#include "client-lib/wrapped.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/proc.h"
#include "support/text.h"

struct paths {
    char agent[PATH_MAX], store[PATH_MAX], runtime[PATH_MAX];
};

static int find_parts(char agent[PATH_MAX], struct error *error)
{
    char daemon[PATH_MAX];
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
    if (find_parts(paths->agent, error) < 0 ||
        site_store(paths->store, config, options->store, error) < 0 ||
        site_runtime(paths->runtime, config, error) < 0)
        return -1;
    AUTO_CLOSE int runtime = places_open_runtime(paths->runtime, true, error);
    return runtime < 0 ? -1 : 0;
}

/* These faults would otherwise show only at the end, and a killed job would never hear of them. */
static void look_ahead(const struct paths *paths, struct error *warning)
{
    struct statvfs disk;
    AUTO_FREE char *inside = must_format("%s/.", paths->store);
    if (make_directories(paths->store, warning) < 0 ||
        (access(inside, W_OK | X_OK) < 0 && error_errno(warning, "cannot write to it") < 0))
        error_set(warning, "the store %s is not usable (%s); results will stay on each node, in %s",
                  paths->store, warning->text, paths->runtime);
    else if (statvfs(paths->runtime, &disk) == 0 && disk.f_blocks > 0 &&
             (geteuid() == 0 ? disk.f_bfree : disk.f_bavail) == 0)
        error_set(warning,
                  "the runtime directory %s is full (no space left), so results are kept in "
                  "memory until they are published",
                  paths->runtime);
}

static void add_to_list(const char *variable, const char *item, bool first)
{
    const char *list = text_from_environment(variable);
    size_t length = strlen(item);
    if (list && strncmp(list, item, length) == 0 && (!list[length] || list[length] == ':'))
        return;
    AUTO_FREE char *joined =
        list ? must_format("%s:%s", first ? item : list, first ? list : item) : must_strdup(item);
    setenv(variable, joined, 1);
}

/* The agent goes first, so that it sees calls before another MPI tool does. */
static void preload(const char *agent)
{
    const char *name = text_basename(agent);
    if (strchr(agent, ' ')) { /* LD_PRELOAD splits at spaces, but the search path does not */
        AUTO_FREE char *directory = must_format("%.*s", (int)(name - agent) - 1, agent);
        add_to_list("LD_LIBRARY_PATH", directory, false);
        agent = name;
    }
    add_to_list("LD_PRELOAD", agent, true);
    /* A program with AddressSanitizer would refuse to start behind any other library. */
    add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0", true);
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
static void introduce(struct wrapped *wrapped, const char *program, const struct launch *launch)
{
    wrapped->pid = getpid();
    wrapped->token = proc_token(wrapped->pid);
    wrapped->uid = geteuid();
    memmove(wrapped->keys + 1, wrapped->keys, sizeof wrapped->keys - sizeof wrapped->keys[0]);
    wrapped->keys[0] = hash_text(launch->size > 1 ? launch->key : wrapped->token, program);
    wrapped_export(wrapped);
}

static void export_settings(const struct paths *paths, const char *job, const char *interval)
{
    const char *own = strrchr(paths->runtime, '/');
    AUTO_FREE char *base = must_format("%.*s", (int)(own - paths->runtime), paths->runtime);
    setenv("PERFD_RUNTIME_DIR", base, 1);
    setenv("PERFD_STORE", paths->store, 1);
    setenv("PERFD_JOB", job, 1);
    if (interval)
        setenv("PERFD_INTERVAL", interval, 1);
}

static void export_switches(const struct options *options)
{
    if (options->throttle)
        setenv("PERFD_THROTTLE", options->throttle, 1);
    if (options->sync_collectives)
        setenv("PERFD_SYNC_COLLECTIVES", options->sync_collectives, 1);
}

int prepare(const struct options *options, const char *program, const struct launch *launch,
            struct stamp start, struct prepared *prepared, struct error *error)
{
    *prepared = (struct prepared){0};
    CLEANUP(config_clear) struct config config;
    if (config_load(&config, NULL, &prepared->warning) < 0)
        error_set(&prepared->warning, "%s; going on without the site's settings",
                  prepared->warning.text);
    struct paths paths;
    if (find_paths(&paths, options, &config, error) < 0)
        return -1;

    struct wrapped wrapped;
    name_job(options, launch, prepared->job);
    const char *outer_job = wrapped_import(&wrapped) ? getenv("PERFD_JOB") : NULL;
    prepared->is_inherited = outer_job && strcmp(outer_job, prepared->job) == 0;
    if (launch->first_on_node && !prepared->warning.text[0])
        look_ahead(&paths, &prepared->warning);

    wrapped.start = start;
    wrapped.problem_told = prepared->warning.text[0];
    introduce(&wrapped, program, launch);
    export_settings(&paths, prepared->job, options->interval ? options->interval : config.interval);
    export_switches(options);
    if (options->select)
        select_export(options->select);
    preload(paths.agent);
    return 0;
}
