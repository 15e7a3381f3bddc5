#include "agent/gptl/settings.h"

#include <limits.h>

#include "support/macros.h"

#define DEFAULTS                                                                              \
    {                                                                                         \
        .wall = true, .overhead = true, .preamble = true, .by_thread = true, .parents = true, \
        .per_second = true, .print_method = GPTLmost_frequent, .depth_limit = INT_MAX,        \
    }

struct settings settings = DEFAULTS;

static int set_state(bool initialized, bool disabled)
{
    store_relaxed(&settings.initialized, initialized);
    store_relaxed(&settings.disabled, disabled);
    store_relaxed(&settings.plain, initialized && !disabled && !settings.cpu &&
                                       !settings.memory_usage && settings.depth_limit == INT_MAX);
    return 0;
}

void settings_begin(void)
{
    set_state(true, settings.disabled);
}

void settings_end(void)
{
    settings = (struct settings)DEFAULTS;
}

int GPTLenable(void)
{
    return set_state(settings.initialized, false);
}

int GPTLdisable(void)
{
    return set_state(settings.initialized, true);
}
