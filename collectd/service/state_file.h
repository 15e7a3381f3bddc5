/* Files in the state directory, which is the service's working directory. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

#include "support/error.h"

/* Takes over `value`. Readers see the old file or the new one. With `durable` it outlasts a loss
 * of power, which takes some milliseconds. */
int state_file_write(const char *name, json_t *value, bool durable, struct error *error);

/* NULL if there is no such file; one that cannot be read is logged too. */
json_t *state_file_read(const char *name);

/* Locks a file until the descriptor is closed or this process ends. Children do not share the
 * lock. If it is taken and `holder` is NULL this waits; otherwise it fails, and names who has it.
 */
int state_file_lock(const char *name, pid_t *holder, struct error *error);
