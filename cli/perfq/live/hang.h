/* What each rank waits for, and whose waiting can never end.
 *
 * Nodes are seen at different moments, and a call may be slow rather than stuck. So a wait counts
 * as proof only if the rank that is waited for had itself stood still for long enough when the
 * waiting one was seen: then nothing that it did before can still be on its way. */
#pragma once

#include "cli/perfq/live/standing.h"

#define AUTO_HANG CLEANUP(hang_clear)

/* The census must outlive it. */
struct hang hang_find(const struct census *census);
void hang_clear(struct hang *hang);
