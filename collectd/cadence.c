#include "collectd/cadence.h"

#include <math.h>

#define FILES_PER_S 100.0
#define BYTES_PER_S 50e6
#define SHORTEST_S 2.0
#define LONGEST_UNSTORED_S 5.0
#define DIGESTS_PER_WHOLE 5
#define BUSY_SHARE 0.04 /* of a core, for writing */
#define LONGEST_REST_S 60.0

struct cadence cadence_for(size_t nodes, size_t whole_size, double save_s)
{
    double rest_s = fmin(save_s / BUSY_SHARE, LONGEST_REST_S);
    struct cadence cadence;
    cadence.digest_s = fmax(fmax(SHORTEST_S, (double)nodes / FILES_PER_S), rest_s);
    cadence.store_s = fmax(fmin(cadence.digest_s, LONGEST_UNSTORED_S), rest_s);
    cadence.whole_s = fmax(DIGESTS_PER_WHOLE * cadence.digest_s,
                           (double)nodes * (double)whole_size / BYTES_PER_S);
    return cadence;
}
