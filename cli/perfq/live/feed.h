/* A run that is read again as its nodes publish. */
#pragma once

#include <time.h>

#include "cli/perfq/live/hang.h"
#include "cli/perfq/request.h"

struct feed {
    const char *directory;
    struct census census;
    struct hang hang;
    struct texts problems; /* of the last reading */
    struct timespec changed;
    int64_t read_at, rests_until;
    bool is_removed;
};

/* Chooses the request's run, and reads it. `feed` starts as all zeros; clear it either way. */
int feed_open(struct feed *feed, struct request *request);

/* Reads it again if a node may have published, or `always`. True if that shows anything new. */
bool feed_catch_up(struct feed *feed, bool always);

/* Whether any rank still runs. */
bool feed_goes_on(const struct feed *feed);

void feed_clear(struct feed *feed);
