#include "cli/perfq/counts/subjects.h"

#include "support/suggest.h"

#define TOTAL_NAME "(total)"
#define TOTAL_GROUP "total"

struct tour {
    const struct measures *measures;
    enum breakdown breakdown;
    subject_visitor *visit;
    void *context;
    struct profile job;
};

int subjects_breakdown(struct request *request, enum breakdown *breakdown)
{
    static const char *const words[] = {"rank", "thread", NULL};
    const char *by = request->options.by;
    int found = by ? suggest_or_find(&request->error, "--by value", by, words) : 0;
    *breakdown = by ? BY_RANK + found : BY_JOB;
    return found < 0 ? request_misused(request) : 0;
}

static bool visit_profile(struct profile *profile, const struct reasons *reasons,
                          const struct tour *tour)
{
    struct subject subject = {profile->rank, NO_THREAD,       TOTAL_NAME, TOTAL_GROUP,
                              true,          &profile->total, reasons};
    /* A thread's total is its own row. A rank whose threads were not counted has only its own. */
    bool has_threads = false;
    for (size_t i = 0; tour->breakdown == BY_THREAD && i < profile->routines.count; i++)
        has_threads |= sums_counted(&profile->routines.items[i]->sums) != 0;
    if (!has_threads && !tour->visit(&subject, tour->context))
        return false;

    profile_sort(profile);
    for (size_t i = 0; i < profile->routines.count; i++) {
        const struct counted_routine *routine = profile->routines.items[i];
        bool is_total = has_threads && routine->is_root;
        subject.thread = routine->thread;
        subject.name = is_total ? TOTAL_NAME : routine->name;
        subject.group = is_total ? TOTAL_GROUP : routine->group;
        subject.is_process = false;
        subject.sums = &routine->sums;
        if ((is_total || sums_counted(subject.sums)) && !tour->visit(&subject, tour->context))
            return false;
    }
    return true;
}

static bool take_rank(struct profile *profile, void *context)
{
    struct tour *tour = context;
    if (tour->breakdown != BY_JOB)
        return visit_profile(profile, &profile->reasons, tour);
    sums_merge(&tour->job.total, &profile->total);
    for (size_t i = 0; i < profile->routines.count; i++)
        profile_merge(&tour->job, profile->routines.items[i]);
    return true;
}

int subjects_each(struct request *request, const struct measures *measures,
                  enum breakdown breakdown, subject_visitor *visit, void *context)
{
    struct tour tour = {measures, breakdown, visit, context, {0}};
    int result = profile_each_rank(request, measures, breakdown == BY_THREAD, take_rank, &tour);
    if (result == 0 && breakdown == BY_JOB)
        visit_profile(&tour.job, &measures->reasons, &tour);
    profile_clear(&tour.job);
    return result;
}
