/* A trace in Chrome's JSON format, which Perfetto and many other viewers read. */
#pragma once

#include "cli/perfq/export/excerpt.h"

/* Stops early if the file has an error, which is the caller's to report. -1 if interrupted. */
int chrome_write(struct excerpt *excerpt, FILE *file);
