#include "sql/find/survey.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/param.h>

#include "sql/find/stamp.h"

/* Some file systems keep only whole seconds. */
#define MTIME_STEP_S 1

static double seconds_of(struct timespec time)
{
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* `known` is what the old list has under this name, if anything. Else `is_seen` tells whether its
 * horizon covers the job. */
static bool look_at(struct survey *survey, const char *name, const struct contender *known,
                    bool is_seen)
{
    struct stat status;
    if (fstatat(dirfd(survey->entries), name, &status, 0) < 0) {
        survey->has_news |= known != NULL;
        if (errno != ENOENT) /* for job_read to explain */
            shortlist_add(&survey->list, name, (struct contender){0});
        return false;
    }
    struct contender found = {
        .stamp = stamp_of(&status),
        .bound = (double)status.st_mtime + MTIME_STEP_S,
        .changed = seconds_of(status.st_ctim),
    };
    if (is_seen && found.changed <= survey->old.facts.surveyed)
        found.bound = MIN(found.bound, survey->old.facts.horizon);
    if (known && found.stamp && found.stamp == known->stamp)
        found.bound = known->bound;
    else
        survey->has_news = true;
    shortlist_add(&survey->list, name, found);
    return true;
}

/* Looks at the jobs that are new, or have one of the marks. Returns how many names came or went. */
static size_t look_at_entries(struct survey *survey, uint64_t marks)
{
    size_t added = 0, kept = 0;
    rewinddir(survey->entries);
    for (const struct dirent *entry; (entry = readdir(survey->entries));) {
        const char *name = entry->d_name;
        if (name[0] == '.')
            continue;
        uint64_t key = shortlist_key(entry);
        bool is_new = !shortlist_has_seen(&survey->old, key);
        *(is_new ? &added : &kept) += 1;
        bool is_open = is_new || (marks && marks >> mark_of(name) & 1);
        if (!is_open || shortlist_find(&survey->old, name) || look_at(survey, name, NULL, !is_new))
            *array_push(&survey->list.seen) = key;
    }
    survey->has_news = true;
    return added + survey->old.facts.jobs - kept;
}

/* Returns the set of those that may have been set since the old list was made. */
static uint64_t read_marks(struct survey *survey)
{
    uint64_t marks = 0;
    for (unsigned mark = 0; mark < MARKS; mark++) {
        struct stat status;
        uint64_t stamp = mark_read(dirfd(survey->entries), mark, &status) ? stamp_of(&status) : 0;
        survey->list.facts.marks[mark] = stamp;
        if (!stamp || stamp != survey->old.facts.marks[mark])
            marks |= UINT64_C(1) << mark;
    }
    return marks;
}

static void read_store_stamp(struct survey *survey)
{
    struct stat status;
    bool is_known = fstat(dirfd(survey->entries), &status) == 0;
    survey->list.facts.store = is_known ? stamp_of(&status) : 0;
}

static void look_at_shortlisted(struct survey *survey)
{
    for (size_t i = 0; i < survey->old.contenders.count; i++) {
        const struct contender *known = &survey->old.contenders.items[i];
        look_at(survey, shortlist_name(&survey->old, known), known, false);
    }
}

bool survey_changes(struct survey *survey)
{
    uint64_t marks = read_marks(survey), before = survey->old.facts.store;
    read_store_stamp(survey);
    uint64_t now = survey->list.facts.store;
    survey->list.facts.horizon = survey->old.facts.horizon;
    survey->list.facts.surveyed = survey->old.facts.surveyed;
    look_at_shortlisted(survey);
    if (now && now == before && !marks) {
        shortlist_take_seen(&survey->list, &survey->old);
        return true;
    }
    return look_at_entries(survey, marks) > 0 || !before || now == before;
}

/* A time that the file system has given out, since its clock may differ from ours. */
static double last_change_before(const struct shortlist *list, double limit)
{
    double last = 0;
    for (size_t i = 0; i < list->contenders.count; i++) {
        const struct contender *contender = &list->contenders.items[i];
        if (contender->stamp && contender->changed < limit)
            last = MAX(last, contender->changed);
    }
    return last;
}

void survey_all(struct survey *survey)
{
    struct timespec began;
    clock_gettime(CLOCK_REALTIME, &began);
    struct shortlist_facts facts = survey->list.facts;
    shortlist_clear(&survey->list);
    survey->list.facts = facts;
    survey->list.facts.horizon = -INFINITY;
    read_store_stamp(survey);
    look_at_shortlisted(survey);
    look_at_entries(survey, UINT64_MAX);
    survey->list.facts.surveyed =
        last_change_before(&survey->list, seconds_of(began) - STAMP_FINE_STEP_S);
}

/* Until new marks have settled they tell nothing, and the next search would look at all again. */
void survey_start_marks(struct survey *survey)
{
    int store = dirfd(survey->entries);
    bool had_marks = marks_exist(store);
    read_marks(survey);
    if (had_marks || !marks_exist(store))
        return;
    nanosleep(&(struct timespec){.tv_nsec = (long)(1.2e9 * STAMP_FINE_STEP_S)}, NULL);
    read_marks(survey);
}

void survey_one(struct survey *survey, const char *name)
{
    look_at_shortlisted(survey);
    if (!shortlist_find(&survey->old, name))
        look_at(survey, name, NULL, false);
}
