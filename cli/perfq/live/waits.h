/* Narrows down what a thread's call waits for. MPI does not say which of a call's requests have
 * ended, but the counts of messages on both sides often do. */
#pragma once

#include "cli/perfq/live/standing.h"

struct waiter waiter_of(struct hang *hang, const struct standing *standing,
                        const struct census_thread *thread);

/* How long so many bytes may take to arrive. */
double patience_for(double bytes);
