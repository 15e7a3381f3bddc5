/* Puts copies of a working database where readers find them. It takes no lock there and leaves no
 * log, so the store can be on NFS or Lustre. `path` is that of the whole file. */
#pragma once

#include <sqlite3.h>
#include <stddef.h>

#include "support/error.h"

/* Also removes the digest, which is now the older of the two. Sets *size. */
int publish_whole(sqlite3 *db, const char *path, size_t *size, struct error *error);

int publish_digest(sqlite3 *db, const char *path, size_t *size, struct error *error);

/* Whoever takes up a node's results asks this first, so that the store never goes back in time.
 * Sets *later to the published file, open, if it has an end that `db` lacks or has got further;
 * else to NULL, as for one that is absent or damaged. Fails if that cannot be told just now. */
int publish_find_later(sqlite3 *db, const char *path, sqlite3 **later, struct error *error);

/* Removes both files, and their run's and job's directories if nothing else is in them. */
void publish_withdraw(const char *path);

/* Where `path` goes instead while its store cannot be written: into a store beneath the runtime
 * directory. The caller frees it. */
#define PUBLISH_REFUGE "unpublished"
char *publish_refuge_of(const char *runtime, const char *path);

/* Publishes the working files in `runtime` whose collectors are gone: all of them, or those
 * bound for `store`. Goes on past a failure, and reports the last. */
int publish_leftovers(const char *runtime, const char *store, struct error *error);
