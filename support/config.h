/* The site's configuration: one INI file, read by every perfd program but not by the agent.
 * perfd.conf(5) describes each key. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "support/alloc.h"
#include "support/error.h"

#define CONFIG_NAME_LIMIT 32 /* bytes in a monitor's name */

/* Which profiled jobs pause the monitors. Each includes the ones before it. */
enum pause_for {
    PAUSE_FOR_NONE,
    PAUSE_FOR_COUNTERS,
    PAUSE_FOR_CHOSEN,
    PAUSE_FOR_ALL,
};

/* Has either both commands or a unit. */
struct monitor_config {
    char *name;
    char **pause, **resume;
    char *unit;
    double timeout_s;
    int line;
};

/* Texts are NULL where the file is silent and there is no default. Paths are not yet expanded. */
struct config {
    char *socket, *state_dir, *store, *runtime_dir, *sample;
    double interval_s; /* 0 if the file is silent */
    bool summary_counters;
    enum pause_for pause_for;
    char **may_pause; /* users and @groups; NULL for everybody */
    double max_pause_s, between_steps_s;
    long max_connections, max_collectors, max_rate;
    double collector_bytes, retention_s;
    char *metrics_file;
    double metrics_interval_s;
    ARRAY(struct monitor_config) monitors;
};

/* Whether a job is among those that `pause_for` names. */
static inline bool config_pauses(enum pause_for pause_for, bool is_chosen, bool counts)
{
    return pause_for >= (counts      ? PAUSE_FOR_COUNTERS
                         : is_chosen ? PAUSE_FOR_CHOSEN
                                     : PAUSE_FOR_ALL);
}

/* PERFD_CONFIG, else the installed default. */
const char *config_path(void);

/* Reads config_path(), or `path` if that is not NULL. Only the default file may be missing. A fault
 * is named with its file and line; the configuration then has what the sound lines of [service]
 * say, and no monitors. Clear it either way. */
int config_load(struct config *config, const char *path, struct error *error);
void config_clear(struct config *config);

/* A path with %u as the user's name, %U as the uid, %h as the home directory, %n as the node's
 * name and %% as itself. The caller frees it. */
char *config_expand(const char *setting, uid_t uid, const char *node);

/* Where the first of %u, %U and %h stands in a path, or NULL. */
const char *config_user_code(const char *setting);
