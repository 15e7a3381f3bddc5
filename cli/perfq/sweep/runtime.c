#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/perfq/context.h"
#include "cli/perfq/sweep/sweep.h"
#include "client-lib/endpoint.h"
#include "client-lib/socket.h"
#include "sql/db.h"
#include "sql/publish.h"
#include "sql/working.h"
#include "support/alloc.h"
#include "support/text.h"

#define LOCK_WAIT_MS 1000

/* Under the lock, since a new collector's socket refuses connections for an instant. */
static bool remove_dead_socket(struct sweep *sweep, int directory, const char *path)
{
    if (!endpoint_lock(directory, LOCK_WAIT_MS))
        return false;
    const char *name = text_basename(path);
    AUTO_CLOSE int socket = socket_connect_at(directory, name);
    bool removed =
        socket < 0 && errno == ECONNREFUSED && sweep_unlink(sweep, directory, name, path);
    endpoint_unlock(directory);
    return removed;
}

/* A file that cannot be opened has a living collector, or is from a newer perfd. */
static bool remove_old_working_file(const struct sweep *sweep, struct swept *file)
{
    struct error ignored;
    struct working *working = working_open(file->path, &ignored);
    int64_t updated = 0, running;
    bool stale =
        working &&
        db_integer(working_db(working), "SELECT updated FROM nodes", &updated, &ignored) == 0 &&
        (double)updated < sweep->before && working_settle(working, &running, &ignored) == 0 &&
        running == 0;
    working_close(working, stale && !sweep->dry_run);
    file->updated = (double)updated;
    return stale;
}

static void sweep_entry(struct sweep *sweep, int directory, const char *runtime, const char *name)
{
    struct stat facts;
    if (fstatat(directory, name, &facts, AT_SYMLINK_NOFOLLOW) < 0)
        return;
    AUTO_FREE char *path = must_format("%s/%s", runtime, name);
    struct swept file = {.path = path, .updated = (double)facts.st_mtime, .bytes = facts.st_size};
    if (S_ISSOCK(facts.st_mode) && fnmatch("*" ENDPOINT_SUFFIX, name, 0) == 0)
        file.kind = remove_dead_socket(sweep, directory, path) ? "socket" : NULL;
    else if (S_ISREG(facts.st_mode) && fnmatch("*" WORKING_SUFFIX, name, FNM_PERIOD) == 0)
        file.kind = remove_old_working_file(sweep, &file) ? "working" : NULL;
    else if (S_ISDIR(facts.st_mode) && strcmp(name, PUBLISH_REFUGE) == 0)
        sweep_store(sweep, path);
    if (file.kind)
        sweep->tell(&file, sweep->context);
}

static void sweep_directory(const char *runtime, DIR *entries, void *context)
{
    struct sweep *sweep = context;
    /* What can still reach its store, whichever that is, is not lost. */
    struct error ignored;
    if (!sweep->dry_run)
        publish_leftovers(runtime, NULL, &ignored);
    for (const struct dirent *entry; (entry = readdir(entries));)
        sweep_entry(sweep, dirfd(entries), runtime, entry->d_name);
}

void sweep_runtime(struct sweep *sweep)
{
    context_each_runtime(sweep_directory, sweep);
}
