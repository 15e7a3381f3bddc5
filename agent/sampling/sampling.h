/* Decides how this process is sampled. Usually the collector does it all, and is only asked. The
 * process samples itself, by a signal, only where the user has asked for what needs one. */
#pragma once

#include <stdbool.h>

#include "proto/perfd.pb-c.h"
#include "support/macros.h"

/* When the process starts to record, in a quiet stretch. NULL if it is not to be sampled. */
Wire__Sampling *sampling_start(bool is_forked);

/* The rest is for the wrappers of signals, and for libperfd-sampling. */

/* Whether the handler of this signal is ours, and the program is to see the default. */
bool sampling_hides(int number);

/* The signal that takes samples; 0 if there is none. */
EXPORT int perfd_sampling_signal(void);

/* The program wants this signal for itself. If it is ours, sampling ends and the signal is left as
 * we found it. Safe in a signal handler. */
EXPORT void perfd_sampling_yield(int number);

/* A new thread calls this to be sampled too. */
EXPORT void perfd_sampling_enter_thread(void);
