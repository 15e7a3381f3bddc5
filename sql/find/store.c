#include "sql/find/store.h"

#include <limits.h>
#include <string.h>

#include "sql/alias.h"
#include "sql/layout.h"
#include "support/text.h"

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
