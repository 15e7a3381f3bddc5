/* Sampled call stacks as branches of a tree of calls. */
#pragma once

#include "cli/perfq/tree/calls.h"

/* If `calls` has nothing timed but MPI, divides the program's own time among its sampled stacks
 * outside MPI; what no sample accounts for stays on the program's row. Other threads' CPU time is
 * added. Only exclusive times hold afterwards. */
int graft_samples(struct calls *calls, struct request *request);

/* Fills an empty `calls` with the samples alone, inside MPI too. For samples of an event, each
 * microsecond stands for one event. */
int graft_only_samples(struct calls *calls, struct request *request);
