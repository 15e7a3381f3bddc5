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

#include "sql/find/survey.h"
#include "sql/read/node.h"
#include "support/parallel.h"
#include "support/progress.h"

/* The others' times lag by up to a tick of the kernel. */
#define TICKS_S 0.02

/* From this many jobs on, a shortlist is kept. */
#define LARGE_STORE 4096

/* With more contenders than this, the store has been copied, and its times tell nothing. */
#define FEW_CONTENDERS 64

static double latest_start(const struct job *job)
{
    return job->runs.count > 0 ? job_latest_run(job)->start : -INFINITY;
}

/* What was read in full has an exact bound, which spares the next search this work. */
static void read_contender(struct survey *survey, struct contender *contender, struct job *job,
                           struct texts *problems)
{
    AUTO_FREE char *directory =
        must_format("%s/%s", survey->store, shortlist_name(&survey->list, contender));
    job_read(job, directory, problems);
    if (job->is_settled && contender->bound != latest_start(job)) {
        contender->bound = latest_start(job);
        store_relaxed(&survey->has_news, true);
    }
}

struct sharpening {
    struct survey *survey;
    struct progress step;
    struct drive drives[PARALLEL_WORKERS];
};

static void sharpen_bound(size_t number, size_t worker, void *context)
{
    struct sharpening *sharpening = context;
    struct survey *survey = sharpening->survey;
    AUTO_JOB struct job job = {0};
    AUTO_TEXTS struct texts problems = {0}; /* such a job keeps its bound, and is read again */
    node_share_drive(&sharpening->drives[worker]);
    read_contender(survey, &survey->list.contenders.items[number], &job, &problems);
    node_share_drive(NULL);
    progress_advance(&sharpening->step, 1);
}

/* Of the contenders that may have started after `start`, which are the first. */
static void sharpen_bounds(struct survey *survey, double start)
{
    size_t count = 0;
    while (count < survey->list.contenders.count &&
           survey->list.contenders.items[count].bound > start)
        count++;
    struct sharpening sharpening = {survey, .step = progress_begin("Reading jobs", count)};
    parallel_run(count, FEW_CONTENDERS, sharpen_bound, &sharpening);
    progress_end(&sharpening.step);
    for (size_t i = 0; i < PARALLEL_WORKERS; i++)
        drive_close(&sharpening.drives[i]);
}

/* False if `most` contenders did not settle it. */
static bool open_first(struct survey *survey, size_t most, struct job *best, struct texts *problems)
{
    shortlist_sort(&survey->list);
    job_clear(best);
    for (size_t i = 0; i < survey->list.contenders.count; i++) {
        struct contender *contender = &survey->list.contenders.items[i];
        if (contender->bound <= latest_start(best))
            break;
        if (i == most)
            return false;
        AUTO_JOB struct job job = {0};
        read_contender(survey, contender, &job, problems);
        if (latest_start(&job) > latest_start(best)) {
            struct job beaten = *best;
            *best = job;
            job = beaten;
        }
    }
    return true;
}

static void open_contenders(struct survey *survey, struct job *best, struct texts *problems)
{
    AUTO_TEXTS struct texts first_problems = {0};
    if (open_first(survey, FEW_CONTENDERS, best, &first_problems)) {
        texts_merge(problems, &first_problems);
        return;
    }
    shortlist_sort(&survey->list);
    sharpen_bounds(survey, latest_start(best));
    open_first(survey, SIZE_MAX, best, problems);
}

/* Whether no job beside the contenders can have started later, given that none did after `bound`.
 */
static bool contenders_win(struct survey *survey, double bound, struct job *job,
                           struct texts *problems)
{
    AUTO_TEXTS struct texts own_problems = {0};
    open_contenders(survey, job, &own_problems);
    if (latest_start(job) < MAX(bound, survey->old.facts.horizon))
        return false;
    texts_merge(problems, &own_problems);
    return true;
}

/* What it finds is not saved, since it passes over the jobs that came before. */
static bool search_last_job(struct survey *survey, struct job *job, struct texts *problems)
{
    double quiet;
    AUTO_FREE char *name = marks_last_job(dirfd(survey->entries), &quiet);
    if (!name)
        return false;
    survey_one(survey, name);
    bool is_found = contenders_win(survey, quiet + TICKS_S, job, problems);
    shortlist_clear(&survey->list);
    survey->has_news = false;
    return is_found;
}

static bool search_shortlist(struct survey *survey, struct job *job, struct texts *problems)
{
    return shortlist_load(&survey->old, survey->store) &&
           (search_last_job(survey, job, problems) ||
            (survey_changes(survey) && contenders_win(survey, -INFINITY, job, problems)));
}

static bool is_large(DIR *entries)
{
    size_t jobs = 0;
    for (const struct dirent *entry; jobs < LARGE_STORE && (entry = readdir(entries));)
        jobs += entry->d_name[0] != '.';
    return jobs == LARGE_STORE;
}

static void search_all(struct survey *survey, struct job *job, struct texts *problems)
{
    if (!survey->old.is_loaded && is_large(survey->entries))
        survey_start_marks(survey);
    survey_all(survey);
    open_contenders(survey, job, problems);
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
    struct survey survey = {.store = store, .entries = entries};
    if (!search_shortlist(&survey, job, problems))
        search_all(&survey, job, problems);
    if (survey.has_news && (survey.old.is_loaded || survey.list.seen.count >= LARGE_STORE))
        shortlist_save(&survey.list, store);
    shortlist_clear(&survey.old);
    shortlist_clear(&survey.list);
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
