/* Reads a process's usage from outside, so that it costs the program nothing. */
#pragma once

#include <sys/types.h>
#include <uv.h>

#include "collectd/usage/usage.h"

struct usage_watch;

/* Keeps `usage` up to date until it is destroyed. */
struct usage_watch *usage_watch_create(uv_loop_t *loop, pid_t pid, struct usage *usage);

/* Takes a reading now. Both take NULL. */
void usage_watch_read(struct usage_watch *watch);
void usage_watch_destroy(struct usage_watch *watch);
