/* A job's directory changes when a run first publishes, which is after that run's start. So jobs
 * are opened newest first, until the rest are older than the best start so far.
 *
 * In a large store, even asking for each directory's time is too slow. There the search starts from
 * a shortlist, and adds the jobs that are new in the store or whose mark has been set. If the
 * marks tell that only one job has come since its own start, even the store's names are not read.
 */
#include "sql/find/latest.h"

#include <fcntl.h>
#include <math.h>
#include <sys/param.h>

#include "sql/find/shortlist.h"
#include "sql/find/stamp.h"
#include "sql/read/node.h"
#include "support/parallel.h"
#include "support/progress.h"

/* Some file systems keep only whole seconds. */
#define MTIME_STEP_S 1

/* The others' times lag by up to a tick of the kernel. */
#define TICKS_S 0.02

/* From this many jobs on, a shortlist is kept. */
#define LARGE_STORE 4096

/* With more contenders than this, the store has been copied, and its times tell nothing. */
#define FEW_CONTENDERS 64

struct search {
    const char *store;
    DIR *entries;
    struct shortlist old, list;
    bool has_news; /* `list` says more than `old` */
};

static double seconds_of(struct timespec time)
{
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* `known` is what the old list has under this name, if anything. Else `is_seen` tells whether its
 * horizon covers the job. */
static bool look_at(struct search *search, const char *name, const struct contender *known,
                    bool is_seen)
{
    struct stat status;
    if (fstatat(dirfd(search->entries), name, &status, 0) < 0) {
        search->has_news |= known != NULL;
        if (errno != ENOENT) /* for job_read to explain */
            shortlist_add(&search->list, name, (struct contender){0});
        return false;
    }
    struct contender found = {
        .stamp = stamp_of(&status),
        .bound = (double)status.st_mtime + MTIME_STEP_S,
        .changed = seconds_of(status.st_ctim),
    };
    if (is_seen && found.changed <= search->old.facts.surveyed)
        found.bound = MIN(found.bound, search->old.facts.horizon);
    if (known && found.stamp && found.stamp == known->stamp)
        found.bound = known->bound;
    else
        search->has_news = true;
    shortlist_add(&search->list, name, found);
    return true;
}

/* Looks at the jobs that are new, or have one of the marks. Returns how many names came or went. */
static size_t look_at_entries(struct search *search, uint64_t marks)
{
    size_t added = 0, kept = 0;
    rewinddir(search->entries);
    for (const struct dirent *entry; (entry = readdir(search->entries));) {
        const char *name = entry->d_name;
        if (name[0] == '.')
            continue;
        uint64_t key = shortlist_key(entry);
        bool is_new = !shortlist_has_seen(&search->old, key);
        *(is_new ? &added : &kept) += 1;
        bool is_open = is_new || (marks && marks >> mark_of(name) & 1);
        if (!is_open || shortlist_find(&search->old, name) || look_at(search, name, NULL, !is_new))
            *array_push(&search->list.seen) = key;
    }
    search->has_news = true;
    return added + search->old.facts.jobs - kept;
}

/* Returns the set of those that may have been set since the old list was made. */
static uint64_t read_marks(struct search *search)
{
    uint64_t marks = 0;
    for (unsigned mark = 0; mark < MARKS; mark++) {
        struct stat status;
        uint64_t stamp = mark_read(dirfd(search->entries), mark, &status) ? stamp_of(&status) : 0;
        search->list.facts.marks[mark] = stamp;
        if (!stamp || stamp != search->old.facts.marks[mark])
            marks |= UINT64_C(1) << mark;
    }
    return marks;
}

static void read_store_stamp(struct search *search)
{
    struct stat status;
    bool is_known = fstat(dirfd(search->entries), &status) == 0;
    search->list.facts.store = is_known ? stamp_of(&status) : 0;
}

static void look_at_shortlisted(struct search *search)
{
    for (size_t i = 0; i < search->old.contenders.count; i++) {
        const struct contender *known = &search->old.contenders.items[i];
        look_at(search, shortlist_name(&search->old, known), known, false);
    }
}

/* False if the store has changed in a way that its names do not show, as when a job is replaced. */
static bool look_at_changes(struct search *search)
{
    uint64_t marks = read_marks(search), before = search->old.facts.store;
    read_store_stamp(search);
    uint64_t now = search->list.facts.store;
    search->list.facts.horizon = search->old.facts.horizon;
    search->list.facts.surveyed = search->old.facts.surveyed;
    look_at_shortlisted(search);
    if (now && now == before && !marks) {
        shortlist_take_seen(&search->list, &search->old);
        return true;
    }
    return look_at_entries(search, marks) > 0 || !before || now == before;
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

static void look_at_all(struct search *search)
{
    struct timespec began;
    clock_gettime(CLOCK_REALTIME, &began);
    struct shortlist_facts facts = search->list.facts;
    shortlist_clear(&search->list);
    search->list.facts = facts;
    search->list.facts.horizon = -INFINITY;
    read_store_stamp(search);
    look_at_shortlisted(search);
    look_at_entries(search, UINT64_MAX);
    search->list.facts.surveyed =
        last_change_before(&search->list, seconds_of(began) - STAMP_FINE_STEP_S);
}

static double latest_start(const struct job *job)
{
    return job->runs.count > 0 ? job_latest_run(job)->start : -INFINITY;
}

/* What was read in full has an exact bound, which spares the next search this work. */
static void read_contender(struct search *search, struct contender *contender, struct job *job,
                           struct texts *problems)
{
    AUTO_FREE char *directory =
        must_format("%s/%s", search->store, shortlist_name(&search->list, contender));
    job_read(job, directory, problems);
    if (job->is_settled && contender->bound != latest_start(job)) {
        contender->bound = latest_start(job);
        store_relaxed(&search->has_news, true);
    }
}

struct sharpening {
    struct search *search;
    struct progress step;
    struct drive drives[PARALLEL_WORKERS];
};

static void sharpen_bound(size_t number, size_t worker, void *context)
{
    struct sharpening *sharpening = context;
    struct search *search = sharpening->search;
    AUTO_JOB struct job job = {0};
    AUTO_TEXTS struct texts problems = {0}; /* such a job keeps its bound, and is read again */
    node_share_drive(&sharpening->drives[worker]);
    read_contender(search, &search->list.contenders.items[number], &job, &problems);
    node_share_drive(NULL);
    progress_advance(&sharpening->step, 1);
}

/* Of the contenders that may have started after `start`, which are the first. */
static void sharpen_bounds(struct search *search, double start)
{
    size_t count = 0;
    while (count < search->list.contenders.count &&
           search->list.contenders.items[count].bound > start)
        count++;
    struct sharpening sharpening = {search, .step = progress_begin("Reading jobs", count)};
    parallel_run(count, FEW_CONTENDERS, sharpen_bound, &sharpening);
    progress_end(&sharpening.step);
    for (size_t i = 0; i < PARALLEL_WORKERS; i++)
        drive_close(&sharpening.drives[i]);
}

/* False if `most` contenders did not settle it. */
static bool open_first(struct search *search, size_t most, struct job *best, struct texts *problems)
{
    shortlist_sort(&search->list);
    job_clear(best);
    for (size_t i = 0; i < search->list.contenders.count; i++) {
        struct contender *contender = &search->list.contenders.items[i];
        if (contender->bound <= latest_start(best))
            break;
        if (i == most)
            return false;
        AUTO_JOB struct job job = {0};
        read_contender(search, contender, &job, problems);
        if (latest_start(&job) > latest_start(best)) {
            struct job beaten = *best;
            *best = job;
            job = beaten;
        }
    }
    return true;
}

static void open_contenders(struct search *search, struct job *best, struct texts *problems)
{
    AUTO_TEXTS struct texts first_problems = {0};
    if (open_first(search, FEW_CONTENDERS, best, &first_problems)) {
        texts_merge(problems, &first_problems);
        return;
    }
    shortlist_sort(&search->list);
    sharpen_bounds(search, latest_start(best));
    open_first(search, SIZE_MAX, best, problems);
}

/* Whether no job beside the contenders can have started later, given that none did after `bound`.
 */
static bool contenders_win(struct search *search, double bound, struct job *job,
                           struct texts *problems)
{
    AUTO_TEXTS struct texts own_problems = {0};
    open_contenders(search, job, &own_problems);
    if (latest_start(job) < MAX(bound, search->old.facts.horizon))
        return false;
    texts_merge(problems, &own_problems);
    return true;
}

/* What it finds is not saved, since it passes over the jobs that came before. */
static bool search_last_job(struct search *search, struct job *job, struct texts *problems)
{
    double quiet;
    AUTO_FREE char *name = marks_last_job(dirfd(search->entries), &quiet);
    if (!name)
        return false;
    look_at_shortlisted(search);
    if (!shortlist_find(&search->old, name))
        look_at(search, name, NULL, false);
    bool is_found = contenders_win(search, quiet + TICKS_S, job, problems);
    shortlist_clear(&search->list);
    search->has_news = false;
    return is_found;
}

static bool search_shortlist(struct search *search, struct job *job, struct texts *problems)
{
    return shortlist_load(&search->old, search->store) &&
           (search_last_job(search, job, problems) ||
            (look_at_changes(search) && contenders_win(search, -INFINITY, job, problems)));
}

static bool is_large(DIR *entries)
{
    size_t jobs = 0;
    for (const struct dirent *entry; jobs < LARGE_STORE && (entry = readdir(entries));)
        jobs += entry->d_name[0] != '.';
    return jobs == LARGE_STORE;
}

/* Until new marks have settled they tell nothing, and the next search would look at all again. */
static void start_marks(struct search *search)
{
    int store = dirfd(search->entries);
    bool had_marks = marks_exist(store);
    read_marks(search);
    if (had_marks || !marks_exist(store))
        return;
    nanosleep(&(struct timespec){.tv_nsec = (long)(1.2e9 * STAMP_FINE_STEP_S)}, NULL);
    read_marks(search);
}

static void search_all(struct search *search, struct job *job, struct texts *problems)
{
    if (!search->old.is_loaded && is_large(search->entries))
        start_marks(search);
    look_at_all(search);
    open_contenders(search, job, problems);
}

void store_latest_job(const char *store, struct job *job, struct texts *problems)
{
    job_clear(job);
    AUTO_CLOSEDIR DIR *entries = opendir(store);
    if (!entries) {
        if (errno != ENOENT)
            texts_add(problems, "cannot read %s: %s", store, strerror(errno));
        return;
    }
    struct search search = {.store = store, .entries = entries};
    if (!search_shortlist(&search, job, problems))
        search_all(&search, job, problems);
    if (search.has_news && (search.old.is_loaded || search.list.seen.count >= LARGE_STORE))
        shortlist_save(&search.list, store);
    shortlist_clear(&search.old);
    shortlist_clear(&search.list);
}

void store_note_latest(const char *store, const char *name)
{
    struct shortlist list = {0};
    if (shortlist_load(&list, store) && !shortlist_find(&list, name)) {
        shortlist_add(&list, name, (struct contender){.bound = INFINITY});
        shortlist_save(&list, store);
    }
    shortlist_clear(&list);
}
