/* Events' codes. A preset's is PAPI's constant. PAPI numbers other events as it meets them, so
 * those get numbers of ours; and if the program has PAPI itself, the numbers that it got are known
 * too. */
#pragma once

#include "client-lib/counter_plan.h"

/* These keep errno. They need no recording, and the event need not be one that can be counted. */
int codes_of_name(const char *name, int *code, struct error *error);
int codes_to_name(int code, char name[CATALOGUE_EVENT_LIMIT + 1], struct error *error);
