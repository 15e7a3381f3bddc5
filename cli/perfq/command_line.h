/* From perfq's arguments to a report and its options. */
#pragma once

#include "cli/perfq/report.h"

/* Fails on wrong usage, which includes an option that does not apply to the report. */
int command_line_parse(struct options *options, int argc, char **argv, struct error *error);
