/* The kinds of value in the site's configuration. */
#pragma once

#include "support/error.h"

/* Replaces what `place` holds, or leaves it and says what the key takes. */
typedef int value_reader(const char *text, void *place, struct error *error);

/* Into a char *. */
value_reader value_node_path, value_user_path, value_unit, value_sample_rate, value_metrics_file;

/* Into a list of words. */
value_reader value_command, value_names;

/* Into a double: seconds or bytes. A limit may be "none", which is infinity. */
value_reader value_interval, value_duration, value_time_limit, value_age_limit, value_memory;
value_reader value_metrics_interval;

value_reader value_count;  /* into a long */
value_reader value_switch; /* into a bool */
