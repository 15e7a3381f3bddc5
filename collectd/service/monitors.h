/* Brings all monitors to the wanted state, each in a child of its own, so that a hook that hangs
 * holds up neither the service nor another monitor. */
#pragma once

#include <stdio.h>
#include <uv.h>

#include "collectd/service/monitor.h"

struct monitors;

/* As of its last step's end. Failures are counted from the service's start. */
struct monitor_status {
    const char *name;
    enum monitor_state state;
    uint64_t failed_pauses, failed_resumes;
};

/* Knows those that an earlier service left in the state directory. `on_change` is called from the
 * loop when monitors_drive may have more to do. */
struct monitors *monitors_create(uv_loop_t *loop, void (*on_change)(void *owner), void *owner);

/* `config` must last until the next call. A monitor that it lacks is resumed, and never paused. */
void monitors_configure(struct monitors *monitors, const struct config *config);

/* Starts the steps that are due. */
void monitors_drive(struct monitors *monitors, bool pause);

/* No step is under way, though a failed resume may be waiting for its next try. */
bool monitors_are_settled(const struct monitors *monitors);

/* All are running, and nothing is left to do. */
bool monitors_are_at_rest(const struct monitors *monitors);

/* Fails, with the reason, unless all that are configured are paused. */
int monitors_check_paused(const struct monitors *monitors, struct error *error);

void monitors_describe(const struct monitors *monitors, FILE *out);

/* Those whose state is known. The caller frees the list. */
struct monitor_status *monitors_list(const struct monitors *monitors, size_t *count);
