#include "sql/points.h"

#include <math.h>
#include <sys/param.h>

#define PEAKS_PER_DOUBLING 32
#define LEAST_RATE_BITS 40 /* so that a rate above 0 has a peak above 0 */
#define MOST_PEAK (PEAKS_PER_DOUBLING * 128)
#define MOST_STEPS (INT64_C(1) << 48)

static double mean_rate(struct point point)
{
    return (double)point.value * POINT_STEPS_PER_S / (double)point.steps;
}

static int mean_peak(struct point point)
{
    if (point.value == 0)
        return 0;
    return (int)lround(PEAKS_PER_DOUBLING * (log2(mean_rate(point)) + LEAST_RATE_BITS));
}

struct point point_of(int64_t steps, int64_t value)
{
    struct point point = {steps, value, 0};
    point.peak = mean_peak(point);
    return point;
}

struct point point_merge(struct point first, struct point second, bool is_level)
{
    int64_t steps = first.steps + second.steps;
    if (is_level)
        return point_of(steps, MAX(first.value, second.value));
    return (struct point){steps, first.value + second.value, MAX(first.peak, second.peak)};
}

double point_peak_rate(struct point point)
{
    if (point.peak <= mean_peak(point))
        return mean_rate(point);
    return exp2((double)point.peak / PEAKS_PER_DOUBLING - LEAST_RATE_BITS);
}

/* Seven bits a byte, the lowest first, with the sign in the very lowest. */
static void put(struct packed_chunk *packed, int64_t number)
{
    uint64_t bits = (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0);
    for (; bits >= 0x80; bits >>= 7)
        packed->bytes[packed->size++] = (unsigned char)(bits | 0x80);
    packed->bytes[packed->size++] = (unsigned char)bits;
}

/* Adds the next number to `base`. The sum must be from 0 to `most`. */
static bool take(const unsigned char **at, const unsigned char *end, int64_t base, int64_t most,
                 int64_t *sum)
{
    uint64_t bits = 0;
    for (int shift = 0; *at < end && shift < 64; shift += 7) {
        bits |= (uint64_t)(**at & 0x7f) << shift;
        if (*(*at)++ < 0x80) {
            *sum = (int64_t)((uint64_t)base + (bits >> 1 ^ -(bits & 1)));
            return *sum >= 0 && *sum <= most;
        }
    }
    return false;
}

/* Each figure is stored as its distance from what the others suggest. */
void chunk_pack(const struct chunk *chunk, struct packed_chunk *packed)
{
    struct point last = {0};
    packed->size = 0;
    for (size_t i = 0; i < chunk->count; last = chunk->points[i++]) {
        struct point point = chunk->points[i];
        put(packed, point.steps - last.steps);
        put(packed, point.value - last.value);
        put(packed, point.peak - mean_peak(point));
    }
}

bool chunk_unpack(struct chunk *chunk, const unsigned char *bytes, size_t size)
{
    struct point point = {0};
    chunk->count = 0;
    for (const unsigned char *at = bytes; size > 0 && at < bytes + size;) {
        int64_t peak;
        if (chunk->count == CHUNK_POINTS ||
            !take(&at, bytes + size, point.steps, MOST_STEPS, &point.steps) || point.steps == 0 ||
            !take(&at, bytes + size, point.value, INT64_MAX, &point.value) ||
            !take(&at, bytes + size, mean_peak(point), MOST_PEAK, &peak))
            return false;
        point.peak = (int)peak;
        chunk->points[chunk->count++] = point;
    }
    return true;
}

int64_t chunk_steps(const struct chunk *chunk)
{
    int64_t steps = 0;
    for (size_t i = 0; i < chunk->count; i++)
        steps += chunk->points[i].steps;
    return steps;
}
