/* The regions of the program's probes, shared by all threads: one for each name in a group, and one
 * for each instrumented function. Any thread may call these, also from a signal handler. */
#pragma once

#include <stddef.h>

#include "agent/core/region.h"

/* Stands for all the names that there was no room for. */
extern struct region names_other __attribute__((visibility("hidden")));

/* A name needs no terminator. NULL if it has not been seen. It takes no lock. */
struct region *names_find(const char *name, size_t length, const char *group);

/* Never NULL: names_other if the table is full. It works before the process records, and what it
 * returns stays valid after fork. */
struct region *names_find_or_add(const char *name, size_t length, const char *group);

/* While the process records: the region of the function at an address. NULL without memory. */
struct region *names_function(uintptr_t function);

/* With the tables' lock held: other code may come to lie where this object's functions were. */
void names_forget_object(uint32_t object);

/* After fork: objects have their ids from the parent's arena. */
void names_forget_functions(void);
