/* The process's use of CPU time and memory. */
#pragma once

struct cpu_time {
    double user_s, system_s;
};

struct cpu_time usage_cpu_time(void);

/* Says so if the peak of resident memory has grown enough. `event` is "Begin" or "End". */
void usage_watch_memory(const char *event, const char *name);
