/* The service's log: lines on stderr, with their priority if that is the journal. */
#pragma once

#include <syslog.h>

#include "support/macros.h"

void log_line(int priority, const char *format, ...) PRINTF(2, 3);
