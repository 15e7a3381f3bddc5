/* The user's keeper, which pauses the monitors where there is no site service. */
#pragma once

#include <stdint.h>

/* It holds them for this process, which may wait so long for their resumption. */
void keeper_note(const char *runtime, const char *daemon, int64_t wait_ms);

/* If a keeper holds the monitors for this process, has it resume them, and waits: the batch system
 * may kill the keeper as soon as we have gone. Safe in a signal handler. */
void keeper_leave(void);
