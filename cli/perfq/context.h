/* What perfq takes from its surroundings: the store, the job that it runs in, and this node. */
#pragma once

#include <dirent.h>
#include <limits.h>

#include "support/config.h"

/* The store directory: `flag` (may be NULL), else the variable, the site's setting, the default. */
int context_store(char store[PATH_MAX], const char *flag, struct error *error);

/* The same choice, if it falls on a path with %u, %U or %h, which is then not expanded; else NULL.
 */
const char *context_store_pattern(const char *flag);

/* Visits those of the user's runtime directories on this node that exist. */
typedef void runtime_visitor(const char *runtime, DIR *entries, void *context);
void context_each_runtime(runtime_visitor *visit, void *context);
void context_each_runtime_of(const struct config *config, runtime_visitor *visit, void *context);

/* A connection to the next collector among a runtime directory's entries, or -1 at their end. */
int context_next_collector(DIR *entries);

/* Takes over the connection. False if the collector shows no life within `wait_ms`. */
bool context_ask_to_publish(int socket, const char *store, int wait_ms);

/* PERFD_JOB, else the batch job that this process runs in, else NULL. */
const char *context_job(void);

/* Has this node's collectors publish what they hold for `store`, and publishes what dead ones
 * left behind. Waits for a second at most on one that does not answer; warns on stderr. */
void context_refresh(const char *store);
