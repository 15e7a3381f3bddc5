/* --from and --until: a part of a run, in its own time. */
#pragma once

#include "cli/perfq/request.h"

/* --to is another word for --until, in reports that have no other use for it. */
#define OPTIONS_OF_WINDOW (OPTION_FROM | OPTION_UNTIL | OPTION_TO)

struct window {
    int64_t from_ns, until_ns;
};

/* `to` is the value of --to, or NULL. A fault is wrong usage. */
int window_read(struct window *window, struct request *request, const char *to);

static inline double window_from_s(struct window window)
{
    return (double)window.from_ns / 1e9;
}

static inline double window_until_s(struct window window)
{
    return (double)window.until_ns / 1e9;
}
