/* Errors and warnings are counted, and the first few of each are printed. They keep errno. */
#pragma once

#include "support/macros.h"

/* Returns -1, unless the program has asked for errors to end it. */
int fault_error(const char *function, const char *format, ...) PRINTF(2, 3) COLD;

void fault_warning(const char *function, const char *format, ...) PRINTF(2, 3) COLD;

void faults_forget(void);
