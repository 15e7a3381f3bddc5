/* The command that shows more of a finding. */
#pragma once

#include "cli/perfq/request.h"

/* perfq with these arguments, on the request's run. The caller frees it. */
char *command_for_run(const struct request *request, const char *arguments);

/* Prints it after `label`. Where it is too long it goes on as a shell's lines do, so it can still
 * be pasted. */
void command_print(const char *label, const char *command);
