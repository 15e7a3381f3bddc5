/* What the service has counted since it started, for its metrics. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum refusal {
    REFUSAL_OTHER,
    REFUSAL_MAX_CONNECTIONS,
    REFUSAL_MAX_COLLECTORS,
    REFUSAL_MAX_RATE,
    REFUSAL_KINDS,
};

struct health {
    double start_s; /* since 1970 */
    uint64_t collectors_started;
    uint64_t refusals[REFUSAL_KINDS];
    uint64_t reloads, failed_reloads;
    bool last_reload_failed;
};
