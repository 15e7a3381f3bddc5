/* The two directories: the store, and the user's private one on this node. Nothing here allocates
 * or reads the site's configuration, so the agent can use it. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

#include "support/error.h"

/* In the service's state directory: where it makes users' runtime directories. */
#define PLACES_SITE_USERS "users"

/* `given` made absolute; if that is NULL, PERFD_STORE, else $XDG_DATA_HOME/perfd. */
int places_store(char store[PATH_MAX], const char *given, struct error *error);

/* perfd-UID beneath `given`; if that is NULL, beneath PERFD_RUNTIME_DIR, else /tmp. */
int places_runtime(char runtime[PATH_MAX], const char *given, uid_t uid, struct error *error);

/* Opens the runtime directory, creating it if asked to. Refuses one that is a link, belongs to
 * someone else or is open to others: its name can be guessed, and its parent is shared. */
int places_open_runtime(const char *runtime, bool create, struct error *error);
