/* The call paths as folded stacks, for flame-graph tools. */
#pragma once

#include "cli/perfq/request.h"

/* To standard output if `path` is NULL. */
int folded_export(struct request *request, const char *path);
