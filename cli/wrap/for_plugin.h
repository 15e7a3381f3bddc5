/* perfd-wrap's side of client-lib/slurm_task.h. */
#pragma once

#include "client-lib/slurm_task.h"

/* Takes the words after SLURM_TASK_FLAG, and returns the exit status. */
int for_plugin_main(int count, char **words);
