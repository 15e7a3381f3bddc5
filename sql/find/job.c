#include "sql/find/job.h"

#include <string.h>

#include "sql/layout.h"
#include "support/text.h"

/* A job that was copied or renamed goes by the name under which it is found. */
static void name_job(struct run *run, const char *directory)
{
    free(run->job);
    run->job = layout_unescape(text_basename(directory));
}

static void read_runs(struct job *job, const char *directory, struct texts *problems)
{
    AUTO_CLOSEDIR DIR *entries = opendir(directory);
    if (!entries) {
        if (errno != ENOENT && errno != ENOTDIR && errno != ENAMETOOLONG)
            texts_add(problems, "cannot read %s: %s", directory, strerror(errno));
        return;
    }
    job->is_settled = true;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (entry->d_name[0] == '.')
            continue;
        AUTO_FREE char *path = must_format("%s/%s", directory, entry->d_name);
        struct run run;
        bool is_read = run_read(&run, path);
        job->is_settled &= is_read && run.problems.count == 0;
        if (is_read) {
            name_job(&run, directory);
            *array_push(&job->runs) = run;
        } else {
            texts_merge(problems, &run.problems);
            run_clear(&run);
        }
    }
    job->is_settled &= job->runs.count > 0;
}

static void set_launchers_aside(struct job *job)
{
    AUTO_TEXTS struct texts launchers = {0};
    for (size_t i = 0; i < job->runs.count; i++) {
        const struct run *run = &job->runs.items[i];
        for (size_t j = 0; j < run->launchers.count; j++) {
            if (strcmp(run->launchers.items[j], text_basename(run->directory)) != 0)
                texts_add_once(&launchers, run->launchers.items[j]);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < job->runs.count; i++) {
        struct run *run = &job->runs.items[i];
        if (texts_contain(&launchers, text_basename(run->directory)))
            *array_push(&job->launchers) = *run;
        else
            job->runs.items[kept++] = *run;
    }
    job->runs.count = kept;
}

static int compare_starts(const void *left, const void *right)
{
    const struct run *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return strcmp(a->directory, b->directory);
}

void job_read(struct job *job, const char *directory, struct texts *problems)
{
    job_clear(job);
    read_runs(job, directory, problems);
    set_launchers_aside(job);
    if (job->runs.count > 1)
        qsort(job->runs.items, job->runs.count, sizeof *job->runs.items, compare_starts);
    for (size_t i = 0; i < job->runs.count; i++)
        job->runs.items[i].number = (int)i + 1;
}

const struct run *job_latest_run(const struct job *job)
{
    return &job->runs.items[job->runs.count - 1];
}

const struct run *job_longest_run(const struct job *job)
{
    const struct run *longest = job->runs.items;
    for (size_t i = 1; i < job->runs.count; i++) {
        if (job->runs.items[i].elapsed_s >= longest->elapsed_s)
            longest = &job->runs.items[i];
    }
    return longest;
}

void job_clear(struct job *job)
{
    for (size_t i = 0; i < job->runs.count; i++)
        run_clear(&job->runs.items[i]);
    for (size_t i = 0; i < job->launchers.count; i++)
        run_clear(&job->launchers.items[i]);
    free(job->runs.items);
    free(job->launchers.items);
    memset(job, 0, sizeof *job);
}
