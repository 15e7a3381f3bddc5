/* The parts of the page's data. Each is bounded, and says what it left out. NULL is a failure. */
#pragma once

#include "cli/perfq/html/values.h"
#include "cli/perfq/traced_run.h"

/* What the run was, and its warnings so far. */
json_t *part_run(struct request *request);

/* The split of time, the efficiencies and the findings. */
json_t *part_overview(struct request *request);

json_t *part_profile(struct request *request);

/* Each rank's totals, and its time in the heaviest routines; for one rank, its threads' spread. */
json_t *part_balance(struct request *request);

json_t *part_counters(struct request *request);

json_t *part_flames(struct request *request);

json_t *part_matrix(struct request *request);

json_t *part_series(struct request *request, struct window window);

json_t *part_sizes(struct request *request);

/* The lengths of calls as the profile knows them: a mean for each path. */
json_t *part_mean_times(struct request *request);

/* In about `room` bytes. If there is a trace, `times` gets the lengths of its calls. */
json_t *part_timeline(struct request *request, struct window window, size_t room, json_t **times);
