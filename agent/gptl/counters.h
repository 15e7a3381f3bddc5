/* The options that are events and metrics. */
#pragma once

#include <stdbool.h>

bool counters_is_option(int code);
int counters_set_option(int code, bool is_on);
