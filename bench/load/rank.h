/* One played rank: an arena, and a connection to its node's collector. */
#pragma once

#include "bench/load/job.h"
#include "support/error.h"

struct rank;

/* Connects, and says hello. */
struct rank *rank_create(const struct job *job, long number, const char *node,
                         const char *socket_path, struct error *error);
void rank_destroy(struct rank *rank);

/* Sends what has changed until that second of the run. */
int rank_advance(struct rank *rank, long second, struct error *error);

/* Apart, so that all of a node's ranks can end together. */
int rank_say_goodbye(struct rank *rank, struct error *error);
int rank_await_stored(struct rank *rank, struct error *error);
