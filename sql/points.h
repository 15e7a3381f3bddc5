/* The points of a time series, as the store packs them. Each starts where the one before it ends.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define POINT_STEPS_PER_S 10000
#define POINT_UNITS_PER_S 1000000 /* of a value that is a time */
#define CHUNK_POINTS 32

struct point {
    int64_t steps; /* its duration, at least 1 */
    int64_t value; /* what was added during it; of a level, the highest */
    int peak;      /* the highest rate of the points that were merged into it, on a log scale */
};

struct chunk {
    struct point points[CHUNK_POINTS];
    size_t count;
};

struct packed_chunk {
    unsigned char bytes[CHUNK_POINTS * 30];
    size_t size;
};

/* A point as it was measured. */
struct point point_of(int64_t steps, int64_t value);

/* One point for two that follow each other. */
struct point point_merge(struct point first, struct point second, bool is_level);

/* In units a second. It is exact for a point as it was measured, and else within 1.1%. */
double point_peak_rate(struct point point);

void chunk_pack(const struct chunk *chunk, struct packed_chunk *packed);

/* False if the bytes are no chunk. */
bool chunk_unpack(struct chunk *chunk, const unsigned char *bytes, size_t size);

int64_t chunk_steps(const struct chunk *chunk);
