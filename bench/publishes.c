/* publishes NODES SECONDS DIGEST_BYTES WHOLE_BYTES: runs every node's schedule in simulated time.
 * Prints the publishes before the last, and the files and bytes a second in the busiest window. */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "collectd/cadence.h"
#include "support/alloc.h"
#include "support/cleanup.h"

#define WINDOW_S 10

struct window {
    double files, bytes;
};

/* A node learns a file's size by making it. */
static void play_node(const struct burden *real, double seconds, struct window *windows,
                      size_t *counts)
{
    struct burden known = {.nodes = real->nodes};
    struct schedule schedule = {.tick_at = CADENCE_FIRST_TICK_S};
    for (double now; (now = schedule.tick_at) < seconds;) {
        enum save what = schedule_tick(&schedule, &known, now);
        counts[what]++;
        known.whole_size = real->whole_size;
        if (what == SAVE_DIGEST)
            known.digest_size = real->digest_size;
        if (what != SAVE_STORE) {
            struct window *window = &windows[(size_t)(now / WINDOW_S)];
            window->files++;
            window->bytes += (double)(what == SAVE_DIGEST ? real->digest_size : real->whole_size);
        }
    }
}

int main(int argc, char **argv)
{
    if (argc != 5)
        errx(2, "usage: publishes NODES SECONDS DIGEST_BYTES WHOLE_BYTES");
    size_t seconds = strtoul(argv[2], NULL, 10), counts[SAVE_FINAL + 1] = {0};
    struct burden real = {.nodes = strtoul(argv[1], NULL, 10),
                          .digest_size = strtoul(argv[3], NULL, 10),
                          .whole_size = strtoul(argv[4], NULL, 10)};
    AUTO_FREE struct window *windows = must_calloc(seconds / WINDOW_S + 1, sizeof *windows);
    for (size_t node = 0; node < real.nodes; node++)
        play_node(&real, (double)seconds, windows, counts);

    struct window most = {0};
    for (size_t i = 0; i <= seconds / WINDOW_S; i++)
        most =
            (struct window){fmax(most.files, windows[i].files), fmax(most.bytes, windows[i].bytes)};
    printf("publishes %zu %zu\nbusiest %.1f %.0f\n", counts[SAVE_DIGEST], counts[SAVE_WHOLE],
           most.files / WINDOW_S, most.bytes / WINDOW_S);
    return 0;
}
