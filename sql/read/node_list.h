/* Names of nodes as Slurm writes them: "n[008-015,020],login1". */
#pragma once

#include "support/texts.h"

/* Sorts the names. A long list ends with "and N more". The caller frees it. */
char *node_list_text(struct texts *names);
