/* Errors and warnings are counted, and the first few of each are printed. They keep errno. */
#pragma once

#include <stdbool.h>

#include "support/macros.h"

/* Returns -1, unless the program has asked for errors to end it. */
int fault_error(const char *function, const char *format, ...) PRINTF(2, 3) COLD;

void fault_warning(const char *function, const char *format, ...) PRINTF(2, 3) COLD;

/* True, after an error in the name of `function`, unless GPTLinitialize has been called. */
bool fault_too_early(const char *function);

void faults_forget(void);
