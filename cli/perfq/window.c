#include "cli/perfq/window.h"

#include <math.h>

#include "support/quantity.h"

#define LATEST_S 9e9 /* which still fits in nanoseconds */

static int read_time(const char *text, const char *flag, int64_t *ns, struct error *error)
{
    double seconds;
    if (!text)
        return 0;
    if (!quantity_seconds(text, 1, &seconds))
        return error_set(error, "%s takes a time since the start, such as 0.25 or 15min, not '%s'",
                         flag, text);
    *ns = llround(fmin(seconds, LATEST_S) * 1e9);
    return 0;
}

static int read_ends(struct window *window, const struct options *options, const char *to,
                     struct error *error)
{
    if (to && options->until)
        return error_set(error, "--to and --until mean the same here; give one of them");
    const char *flag = to ? "--to" : "--until";
    if (read_time(options->from, "--from", &window->from_ns, error) < 0 ||
        read_time(to ? to : options->until, flag, &window->until_ns, error) < 0)
        return -1;
    if (window->from_ns >= window->until_ns)
        return error_set(error, "%s must be later than %s", flag,
                         options->from ? "--from" : "the start");
    return 0;
}

int window_read(struct window *window, struct request *request, const char *to)
{
    *window = (struct window){0, INT64_MAX};
    return read_ends(window, &request->options, to, &request->error) < 0 ? request_misused(request)
                                                                         : 0;
}
