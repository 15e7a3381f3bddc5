/* A trace as Perfetto's track events. */
#pragma once

#include <stdio.h>

#include "cli/perfq/export/excerpt.h"

/* Stops early if the file has an error, which is the caller's to report. -1 if interrupted. */
int perfetto_write(struct excerpt *excerpt, FILE *file);
