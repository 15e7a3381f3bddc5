/* Second names for jobs, such as 1234_5 for a task of an array. */
#pragma once

/* A job that lacks its alias can still be found, so failures are not reported. */
void alias_add(const char *store, const char *alias, const char *job);

/* The job's directory, or NULL if there is no such alias. The caller frees it. */
char *alias_find(const char *store, const char *alias);

/* Visits each alias, with the name of its job's directory. Both are escaped as in layout.h. */
void alias_each(const char *store, void (*visit)(const char *alias, const char *job, void *context),
                void *context);

/* Removes those that were made before that time, and whose job is gone. */
void alias_drop_unused(int store, double before);
