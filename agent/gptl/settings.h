/* What the program has chosen, and whether timers run at all. */
#pragma once

#include <stdbool.h>

#include "agent/gptl/gptl.h"

struct settings {
    bool plain; /* timers run, and no option asks more of a start or a stop */
    bool initialized, disabled;
    int wall, cpu, overhead, percent, per_second, preamble, by_thread, parents, print_method;
    int depth_limit, memory_usage, memory_growth;
    int abort_on_error, verbose, only_rank_0;
};

extern struct settings settings __attribute__((visibility("hidden")));

/* Ending also brings back the default options. */
void settings_begin(void);
void settings_end(void);
