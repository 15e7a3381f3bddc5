/* When a node stores and publishes while its run goes on. A job as a whole stays under about 100
 * files and 50 MB a second on the shared file system, however many nodes it has. Nodes do not talk
 * to each other: each takes its share of that, at moments of its own. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "collectd/node_file.h"

#define CADENCE_FIRST_TICK_S 1.5 /* after a run's start */

/* What a node has learnt; 0 for what it has not. */
struct burden {
    size_t nodes;
    size_t digest_size, whole_size;
    double save_s;     /* the CPU time of the last save */
    double loop_share; /* of a core, that the event loop has lately used */
};

struct cadence {
    double store_s;  /* between writes to the working file */
    double digest_s; /* between publishes of any kind */
    double whole_s;  /* between publishes of the whole file */
};

struct cadence cadence_for(const struct burden *burden);

/* A new run sets only `tick_at`. Times are seconds on any steady clock. */
struct schedule {
    double tick_at, publish_at;
    double whole_credit; /* a publish is of the whole file when this reaches 1 */
    bool has_published;
};

/* At `tick_at`, which it then moves on: the save that is due. */
enum save schedule_tick(struct schedule *schedule, const struct burden *burden, double now);

/* The time within which readers may expect the next publish. */
double schedule_promise_s(const struct schedule *schedule, const struct burden *burden, double now);
