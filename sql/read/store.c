#include "sql/read/store.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "sql/alias.h"
#include "sql/layout.h"
#include "support/text.h"

/* Some file systems keep only whole seconds. */
#define MTIME_STEP_S 1

struct candidate {
    const char *directory;
    time_t changed;
};

static void read_by_id(const char *store, const char *id, struct job *job, struct texts *problems)
{
    AUTO_FREE char *escaped = layout_escape(id);
    AUTO_FREE char *directory = must_format("%s/%s", store, escaped);
    if (*id)
        job_read(job, directory, problems);
    AUTO_FREE char *aliased = *id && job->runs.count == 0 ? alias_find(store, id) : NULL;
    if (aliased)
        job_read(job, aliased, problems);
}

char *store_split_name(const char *name, int *run)
{
    const char *dot = strrchr(name, '.');
    long number;
    if (!dot || !text_to_long(dot + 1, 1, INT_MAX, &number))
        return NULL;
    *run = (int)number;
    return must_format("%.*s", (int)(dot - name), name);
}

int store_find_job(const char *store, const char *name, struct job *job, struct texts *problems)
{
    read_by_id(store, name, job, problems);
    int number = 0;
    AUTO_FREE char *id = job->runs.count == 0 ? store_split_name(name, &number) : NULL;
    if (id)
        read_by_id(store, id, job, problems);
    return number;
}

void store_list_jobs(const char *store, struct texts *directories, struct texts *problems)
{
    AUTO_CLOSEDIR DIR *entries = opendir(store);
    if (!entries) {
        if (errno != ENOENT)
            texts_add(problems, "cannot read %s: %s", store, strerror(errno));
        return;
    }
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (entry->d_name[0] != '.')
            texts_add(directories, "%s/%s", store, entry->d_name);
    }
}

static int compare_newest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return (a->changed < b->changed) - (a->changed > b->changed);
}

static struct candidate *by_change(const struct texts *directories)
{
    struct candidate *candidates = must_calloc(directories->count + 1, sizeof *candidates);
    for (size_t i = 0; i < directories->count; i++) {
        struct stat facts;
        candidates[i].directory = directories->items[i];
        candidates[i].changed = stat(directories->items[i], &facts) == 0 ? facts.st_mtime : 0;
    }
    qsort(candidates, directories->count, sizeof *candidates, compare_newest_first);
    return candidates;
}

/* A job's directory changes when a run first publishes, which is after that run's start. So once
 * directories are older than the best start so far, the rest need not be opened. */
void store_latest_job(const char *store, struct job *job, struct texts *problems)
{
    AUTO_TEXTS struct texts directories = {0};
    store_list_jobs(store, &directories, problems);
    AUTO_FREE struct candidate *candidates = by_change(&directories);

    job_clear(job);
    for (size_t i = 0; i < directories.count; i++) {
        double best = job->runs.count > 0 ? job_latest_run(job)->start : -1;
        if ((double)candidates[i].changed + MTIME_STEP_S < best)
            break;
        struct job other = {0};
        job_read(&other, candidates[i].directory, problems);
        if (other.runs.count > 0 && job_latest_run(&other)->start > best) {
            job_clear(job);
            *job = other;
        } else {
            job_clear(&other);
        }
    }
}
