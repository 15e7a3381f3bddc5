/* What became of the site's monitors during a run on this node. */
#pragma once

#include <stdint.h>

#include "proto/perfd.pb-c.h"

/* All zeros is a site without monitors. */
struct pause {
    Wire__Pause__State state;
    int64_t until_ms;
    char reason[256];
};

/* Keeps the worst that any process tells. `told` may be NULL. */
void pause_merge(struct pause *pause, const Wire__Pause *told);

/* The same, unless the site's limit has ended it by now. */
struct pause pause_now(const struct pause *pause);

/* As the store has it; NULL without monitors. */
const char *pause_state_name(const struct pause *pause);
