/* A stamp is a number that changes whenever a file or directory does: its content, its entries or
 * who may read it. Unlike the time of modification, nobody can set it back. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <time.h>

#include "support/hash.h"

/* File systems keep times in steps: of the kernel's tick, or on some, of whole seconds. */
#define STAMP_FINE_STEP_S 0.05
#define STAMP_COARSE_STEP_S 2.0

static inline uint64_t stamp_mix(uint64_t stamp, uint64_t number)
{
    stamp = hash_spread(stamp ^ number);
    return stamp ^ stamp >> 32;
}

/* Chain calls, from HASH_START, to stamp several. Not the device, which differs among hosts. */
static inline uint64_t stamp_add(uint64_t stamp, const struct stat *status)
{
    stamp = stamp_mix(stamp_mix(stamp, status->st_ino), (uint64_t)status->st_size);
    stamp = stamp_mix(stamp, (uint64_t)status->st_ctim.tv_sec);
    return stamp_mix(stamp, (uint64_t)status->st_ctim.tv_nsec << 32 | status->st_mode);
}

/* False while a further change could fall in the same step, and so leave the stamp as it is. */
static inline bool stamp_is_settled(const struct stat *status)
{
    struct timespec now, changed = status->st_ctim;
    clock_gettime(CLOCK_REALTIME, &now);
    double age_s =
        (double)(now.tv_sec - changed.tv_sec) + (double)(now.tv_nsec - changed.tv_nsec) / 1e9;
    return age_s > (changed.tv_nsec ? STAMP_FINE_STEP_S : STAMP_COARSE_STEP_S);
}

/* 0, which is to match nothing, until it is settled. */
static inline uint64_t stamp_of(const struct stat *status)
{
    return stamp_is_settled(status) ? stamp_add(HASH_START, status) | 1 : 0;
}
