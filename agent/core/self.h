/* What any part of the agent may ask about its process. agent/life/process.c fills it in. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "proto/clock.h"

struct self {
    pid_t owner; /* the process that records */
    struct stamp start;
    bool is_first_in_job;
    bool is_first_on_node; /* it speaks for the node */
};

extern struct self self __attribute__((visibility("hidden")));

/* False in a child of vfork or clone, which has our memory but is not us. */
bool self_is_owner(void);

/* The length of a tick, from the process's time so far. */
double self_tick_s(void);

/* A variable that takes on or off. Rank 0 speaks of any other value. */
bool self_switch(const char *variable, bool usual);
