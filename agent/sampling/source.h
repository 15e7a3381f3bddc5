/* What sends a thread the signal for a sample. */
#pragma once

#include <signal.h>

#include "support/sampling.h"

struct source {
    /* For the calling thread, in a quiet stretch. */
    int (*start_thread)(struct error *why);
    void (*stop_thread)(void);
    /* For all threads, and safe in a signal handler. */
    void (*stop_all)(void);
    int signal;
};

/* Each is NULL, with words that read well after "no samples were taken: ", if it cannot work. */
const struct source *source_timer(uint64_t period_ns, struct error *why);
const struct source *source_overflow(const struct sample_event *event, struct error *why);

/* Whether the program has left it to its default. */
static inline bool source_may_take(int signal)
{
    struct sigaction now;
    return sigaction(signal, NULL, &now) == 0 && now.sa_handler == SIG_DFL;
}
