/* One of the site's monitors: its state on disk, and the steps from one state to the next.
 *
 * Each step is recorded before its hook runs, with all that a resume needs, and is taken under the
 * monitor's lock. So whatever is killed, whoever comes next finds what is left to do. */
#pragma once

#include "support/config.h"

#define MONITOR_LOCK_SUFFIX ".monitor" /* after its name */

enum monitor_state {
    MONITOR_RUNNING,
    MONITOR_PAUSED,
    MONITOR_NOT_PAUSED,  /* the hook failed or was cut short, and may have done half its work */
    MONITOR_NOT_RESUMED, /* likewise */
};

/* `problem` is set for the last two. */
enum monitor_state monitor_read(const char *name, struct error *problem);

/* For a child of `parent`, from child_fork. Waits for a step that is under way, and then pauses
 * the monitor as `config` says, or resumes it if that is NULL. Does nothing if it is done already,
 * or if the parent has gone in the meantime, since its successor may want otherwise. */
void monitor_step(const char *name, const struct monitor_config *config, pid_t parent);
