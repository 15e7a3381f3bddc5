#include "agent/mpi/pace.h"

#include <sys/param.h>

#include "agent/core/memory.h"
#include "agent/core/quiet.h"

#define TRIAL_CALLS (THROTTLE_PERIOD / 2)
#define MEAN_GAP 128           /* calls from one sample to the next */
#define SHORT_CALL_NS 1000     /* on average */
#define BUSY_GAP_NS 4000       /* calls that come more slowly are not worth an estimate */
#define LONG_CALL_NS 10000     /* see pace_long_ticks */
#define SUSPECT_CALL_NS 100000 /* more than a gap of busy calls and the kernel's tick take */
#define LONG_SHARE 16          /* long calls may have this part of a trial's time */
#define DEBT_SHARE 16          /* and debts, but for one, this part of the site's */

/* A stretch of calls that are all timed, by which a row is judged; or, once it has passed, those
 * since its latest sample. */
struct trial {
    uint64_t began_at, ticks_before, untimed_before, long_ticks;
    uint64_t debt_ticks; /* outlasts it */
};

uint64_t pace_long_ticks = UINT64_MAX;

static void begin_trial(const struct pacer *pacer, struct trial *trial, struct arena_path *path)
{
    *trial = (struct trial){pacer->read_at, path->ticks, path->extras.untimed_calls, 0,
                            trial->debt_ticks};
    path->review_at = path->calls + TRIAL_CALLS;
}

/* A row without a caller is shared by calls of all kinds. */
COLD static void begin_first_trial(struct pacer *pacer, struct arena_path *path)
{
    path->review_at = UINT64_MAX;
    if (!path->caller || !coarse_start())
        return;
    QUIET;
    store_relaxed(&pace_long_ticks, coarse_ticks_of(LONG_CALL_NS));
    tables_lock();
    struct trial *trial = memory_take(sizeof *trial);
    tables_unlock();
    if (trial && map_put(&pacer->trials, path->id, trial))
        begin_trial(pacer, trial, path);
}

static bool has_passed(const struct pacer *pacer, const struct trial *trial,
                       const struct arena_path *path)
{
    uint64_t ticks = path->ticks - trial->ticks_before;
    uint64_t site_ticks = path->ticks + path->extras.sample_ticks * MEAN_GAP;
    return ticks / TRIAL_CALLS <= coarse_ticks_of(SHORT_CALL_NS) &&
           (pacer->read_at - trial->began_at) / TRIAL_CALLS <= coarse_ticks_of(BUSY_GAP_NS) &&
           trial->long_ticks <= ticks / LONG_SHARE &&
           trial->debt_ticks <= site_ticks / DEBT_SHARE + coarse_ticks_of(coarse.period_ns) &&
           !watch_is_on();
}

static void plan_sample(struct thread *thread, const struct pacer *pacer, struct trial *trial,
                        struct arena_path *path)
{
    trial->began_at = pacer->read_at;
    trial->untimed_before = path->extras.untimed_calls;
    throttle_plan_sample(thread, path, MEAN_GAP);
    path->review_at = 0;
}

/* Like any timed call, a sample holds a reading of the clock. A loop that only polls goes round in
 * less time than that makes, and would seem to take more than it had. */
static uint64_t fit_sample(const struct pacer *pacer, const struct trial *trial,
                           const struct arena_path *path, uint64_t ticks)
{
    uint64_t calls = path->extras.untimed_calls - trial->untimed_before + 1;
    uint64_t each = (pacer->read_at - trial->began_at + calls / 2) / calls;
    return ticks - MIN(ticks - MIN(ticks, each), tables.header->costs.inner / ARENA_COST_CALLS);
}

static void review_timed(struct thread *thread, struct pacer *pacer, struct arena_path *path,
                         uint64_t ticks)
{
    struct trial *trial = map_get(&pacer->trials, path->id);
    if (trial && ticks > load_relaxed(&pace_long_ticks))
        trial->long_ticks += ticks;
    if (path->calls < path->review_at)
        return;
    if (!trial) {
        begin_first_trial(pacer, path);
    } else if (has_passed(pacer, trial, path)) {
        plan_sample(thread, pacer, trial, path);
    } else {
        begin_trial(pacer, trial, path);
    }
}

COLD static void stop(struct pacer *pacer, struct arena_path *path, uint64_t debt_ticks)
{
    struct trial *trial = map_get(&pacer->trials, path->id);
    throttle_stop(path);
    if (trial) {
        trial->debt_ticks += debt_ticks;
        begin_trial(pacer, trial, path);
    }
}

/* How much of calls so long is likely to have passed before one was a sample, or met a beat. */
static uint64_t unseen_before(uint64_t ticks)
{
    return ticks > coarse_ticks_of(SUSPECT_CALL_NS) ? coarse_ticks_of(coarse.period_ns)
                                                    : ticks * MEAN_GAP;
}

static void review_throttled(struct thread *thread, struct pacer *pacer, struct arena_path *path,
                             uint64_t ticks)
{
    struct trial *trial = map_get(&pacer->trials, path->id);
    uint64_t beat = coarse_beat(coarse.words);
    if (unlikely(beat != pacer->beat)) {
        pacer->beat = beat;
        pacer->beat_at = pacer->read_at = clock_ticks();
    }
    if (unlikely(ticks > load_relaxed(&pace_long_ticks))) {
        stop(pacer, path, unseen_before(ticks));
    } else if (!trial || watch_is_on()) {
        stop(pacer, path, 0);
    } else if (!throttle_spares(path)) {
        throttle_add_sample(path, fit_sample(pacer, trial, path, ticks));
        plan_sample(thread, pacer, trial, path);
    }
}

void pace_review(struct thread *thread, struct arena_path *path, uint64_t ticks)
{
    struct pacer *pacer = pacer_of(thread);
    if (path == &thread->stand_in)
        return;
    if (path->sample_at)
        review_throttled(thread, pacer, path, ticks);
    else if (path->calls < TRIAL_CALLS)
        path->review_at = TRIAL_CALLS;
    else
        review_timed(thread, pacer, path, ticks);
}

/* It began after the reading that it was opened with, and before the coarse clock next moved. Only
 * a call that is sure to have been long is given time, from midway between those. */
COLD void pace_count_at_beat(struct thread *thread, struct arena_path *path, uint64_t beat)
{
    struct pacer *pacer = pacer_of(thread);
    uint64_t now = pacer->read_at = clock_ticks(), period = coarse_ticks_of(coarse.period_ns);
    uint64_t earliest = MAX(path->opened, tables.paths[path->parent].opened);
    uint64_t latest = MAX(earliest, (beat == pacer->beat ? pacer->beat_at : earliest) + period);
    pace_close_untimed(path);
    if (now > latest + coarse_ticks_of(COARSE_LATE_NS))
        throttle_add_long_call(path, now - earliest - (latest - earliest) / 2);
    if (now > earliest + coarse_ticks_of(SUSPECT_CALL_NS))
        stop(pacer, path, period);
}
