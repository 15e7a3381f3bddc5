#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/perfq/sweep/sweep.h"
#include "sql/alias.h"
#include "sql/find/store.h"
#include "sql/layout.h"
#include "sql/marks.h"
#include "sql/read/node.h"
#include "support/text.h"

bool sweep_unlink(struct sweep *sweep, int directory, const char *name, const char *path)
{
    if (sweep->dry_run || unlinkat(directory, name, 0) == 0 || errno == ENOENT)
        return true;
    texts_add(sweep->problems, "cannot remove %s: %s", path, strerror(errno));
    sweep->failures++;
    return false;
}

/* Everything is removed relative to descriptors from here, so a link cannot lead elsewhere. */
static int open_directory(int parent, const char *path)
{
    return openat(parent, text_basename(path), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void remove_if_empty(const struct sweep *sweep, int parent, const char *path)
{
    if (!sweep->dry_run)
        unlinkat(parent, text_basename(path), AT_REMOVEDIR);
}

static bool is_unfinished_copy(const char *name)
{
    return fnmatch(".*" LAYOUT_WHOLE ".*.part", name, 0) == 0 ||
           fnmatch(".*" LAYOUT_DIGEST ".*.part", name, 0) == 0;
}

/* The bytes that were freed, or -1 if a file stays or the directory is a link. */
static int64_t remove_node_files(struct sweep *sweep, int job, const char *run_directory)
{
    int fd = open_directory(job, run_directory);
    AUTO_CLOSEDIR DIR *entries = fd < 0 ? NULL : fdopendir(fd);
    if (!entries)
        return -1;
    int64_t bytes = 0;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        const char *name = entry->d_name;
        struct stat facts;
        if ((!node_is_file_name(name) && !layout_is_trace(name) && !is_unfinished_copy(name)) ||
            fstatat(fd, name, &facts, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        if (!sweep_unlink(sweep, fd, name, run_directory))
            return -1;
        bytes += facts.st_size;
    }
    return bytes;
}

static bool is_named(const struct run *run, const char *name)
{
    AUTO_FREE char *numbered = must_format("%s.%d", run->job, run->number);
    return strcmp(name, run->job) == 0 || strcmp(name, numbered) == 0;
}

static bool is_over(const struct sweep *sweep, const struct run *run)
{
    return run->updated < sweep->before && !run_is_running(run);
}

/* Without the runs that name it, a launcher would be listed as a run itself. */
static bool has_live_launcher(const struct sweep *sweep, const struct job *job,
                              const struct run *run)
{
    for (size_t i = 0; i < job->launchers.count; i++) {
        const struct run *launcher = &job->launchers.items[i];
        if (texts_contain(&run->launchers, text_basename(launcher->directory)) &&
            !is_over(sweep, launcher))
            return true;
    }
    return false;
}

static bool sweep_run(struct sweep *sweep, int directory, const struct job *job,
                      const struct run *run)
{
    if ((sweep->job && !is_named(run, sweep->job)) || !is_over(sweep, run) ||
        has_live_launcher(sweep, job, run))
        return false;
    /* The node that cannot be read may be the one that still runs. */
    texts_merge(sweep->problems, &run->problems);
    int64_t bytes = run->problems.count ? -1 : remove_node_files(sweep, directory, run->directory);
    if (bytes < 0)
        return false;
    remove_if_empty(sweep, directory, run->directory);
    const char *kind = run->number ? "run" : "launcher";
    sweep->tell(&(struct swept){kind, run->directory, run, run->updated, bytes}, sweep->context);
    return true;
}

static void sweep_job(struct sweep *sweep, int store, const char *path)
{
    AUTO_CLOSE int directory = open_directory(store, path);
    if (directory < 0 && errno != EACCES)
        return; /* a link or a file; job_read names a directory that is closed to us */
    AUTO_JOB struct job job = {0};
    job_read(&job, path, sweep->problems);
    bool removed = false;
    for (size_t i = 0; i < job.launchers.count; i++)
        removed |= sweep_run(sweep, directory, &job, &job.launchers.items[i]);
    for (size_t i = 0; i < job.runs.count; i++)
        removed |= sweep_run(sweep, directory, &job, &job.runs.items[i]);
    if (removed)
        remove_if_empty(sweep, store, path);
}

void sweep_store(struct sweep *sweep, const char *store)
{
    AUTO_TEXTS struct texts jobs = {0};
    store_list_jobs(store, &jobs, sweep->problems);
    texts_sort_unique(&jobs);
    AUTO_CLOSE int directory = open(store, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (size_t i = 0; directory >= 0 && i < jobs.count; i++)
        sweep_job(sweep, directory, jobs.items[i]);
    if (directory < 0 || sweep->dry_run)
        return;
    alias_drop_unused(directory, sweep->before);
    marks_drop_unused(directory);
}
