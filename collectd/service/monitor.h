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

/* `problem` is set for the last two. `unreadable` is the answer if its file cannot be opened. */
enum monitor_state monitor_read(const char *name, enum monitor_state unreadable,
                                struct error *problem);

enum monitor_aim {
    MONITOR_PAUSE,
    MONITOR_RESUME,
    MONITOR_RESUME_ANYWAY, /* as configured, if the record of its pause has been removed */
};

/* For a child of `parent`, from child_fork. Waits for a step that is under way, and then takes its
 * own; only a pause needs `config`. Does nothing if it is done already, or if the parent has gone
 * in the meantime, since its successor may want otherwise. */
void monitor_step(const char *name, const struct monitor_config *config, enum monitor_aim aim,
                  pid_t parent);
