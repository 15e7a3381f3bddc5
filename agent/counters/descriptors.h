/* The counters' descriptors, which must be in the program's own table since its threads read them.
 * They lie far from the numbers that it uses, and survive its closing all that it has. */
#pragma once

#include <stdbool.h>

#include "support/error.h"

/* For a quiet thread. Takes over `fd`, and returns the number that it has now, or -1. */
int descriptors_keep(int fd, struct error *why);

/* For a quiet thread. A second number for a kept descriptor, or -1. */
int descriptors_copy(int fd);

/* `is_ours` is false if the number has been taken from us, and must not be closed. */
void descriptors_release(int fd, bool is_ours);

/* The first number from `first` to `last` that is ours, or -1. It keeps errno, is safe in a signal
 * handler, and costs a comparison in a process that has none. */
int descriptors_first(unsigned first, unsigned last);

/* After fork: closes them all. */
void descriptors_forget(void);
