#include "collectd/service/roster.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "collectd/service/log.h"
#include "collectd/service/watch.h"
#include "proto/clock.h"
#include "support/cleanup.h"
#include "support/proc.h"

/* A step's first rank can end before its last has begun. */
#define LINGER_MS 500

/* Jobs whose end we missed must not pile up. */
#define ANNOUNCED_LIMIT 4096

void roster_init(struct roster *roster, uv_loop_t *loop, void (*on_change)(void *owner),
                 void *owner)
{
    *roster = (struct roster){
        .loop = loop,
        .on_change = on_change,
        .owner = owner,
        .max_pause_s = INFINITY,
    };
    TAILQ_INIT(&roster->jobs);
    TAILQ_INIT(&roster->members);
    uv_timer_init(loop, &roster->timer);
    roster->timer.data = roster;
}

void roster_configure(struct roster *roster, const struct config *config)
{
    roster->max_pause_s = config->max_pause_s;
    roster->between_steps_s = config->between_steps_s;
}

struct job *roster_job(struct roster *roster, uid_t uid, const char *id)
{
    struct job *job;
    TAILQ_FOREACH (job, &roster->jobs, link) {
        if (job->uid == uid && strcmp(job->id, id) == 0)
            return job;
    }
    job = must_calloc(1, sizeof *job);
    job->uid = uid;
    snprintf(job->id, sizeof job->id, "%s", id);
    TAILQ_INSERT_TAIL(&roster->jobs, job, link);
    return job;
}

static void drop_member(struct member *member, int64_t linger_ms)
{
    struct roster *roster = member->roster;
    struct job *job = member->job;
    if (job)
        job->programs--;
    if (job && member->role == ROLE_PAUSER && --job->pausers == 0)
        job->linger_to = clock_ms() + linger_ms;
    TAILQ_REMOVE(&roster->members, member, link);
    watch_destroy(member->watch);
    free(member);
    roster->on_change(roster->owner);
}

static void on_member_ended(void *owner)
{
    struct member *member = owner;
    bool has_more_steps = member->job && member->job->is_announced;
    double between_ms = has_more_steps ? member->roster->between_steps_s * 1000 : 0;
    drop_member(member, MAX((int64_t)between_ms, LINGER_MS));
}

static struct member *find_member(const struct roster *roster, pid_t pid, uint64_t token)
{
    struct member *member;
    TAILQ_FOREACH (member, &roster->members, link) {
        if (member->pid == pid && proc_tokens_agree(member->token, token))
            return member;
    }
    return NULL;
}

static void become_pauser(struct member *member)
{
    struct job *job = member->job;
    member->role = ROLE_PAUSER;
    job->pausers++;
    if (job->has_paused)
        return;
    job->has_paused = true;
    double limit_s = member->roster->max_pause_s;
    job->limit_at = isinf(limit_s) ? 0 : clock_ms() + (int64_t)(limit_s * 1000);
}

void roster_add(struct roster *roster, enum role role, uid_t uid, pid_t pid, uint64_t token,
                struct job *job)
{
    struct member *member = find_member(roster, pid, token);
    if (!member) {
        member = must_calloc(1, sizeof *member);
        *member = (struct member){
            .roster = roster,
            .role = job ? ROLE_PROGRAM : ROLE_COLLECTOR,
            .uid = uid,
            .pid = pid,
            .token = token,
            .job = job,
            .watch = watch_create(roster->loop, pid, token, on_member_ended, member),
        };
        TAILQ_INSERT_TAIL(&roster->members, member, link);
        if (job)
            job->programs++;
    }
    if (role == ROLE_PAUSER && member->role == ROLE_PROGRAM)
        become_pauser(member);
    roster->on_change(roster->owner);
}

void roster_add_collector(struct roster *roster, uid_t uid, pid_t pid, uint64_t token,
                          const char *job)
{
    roster_add(roster, ROLE_COLLECTOR, uid, pid, token, NULL);
    struct member *member = find_member(roster, pid, token);
    snprintf(member->serves, sizeof member->serves, "%s", job);
}

const struct member *roster_collector(const struct roster *roster, pid_t pid, uint64_t token)
{
    const struct member *member = find_member(roster, pid, token);
    return member && member->role == ROLE_COLLECTOR ? member : NULL;
}

void roster_leave(struct roster *roster, pid_t pid)
{
    struct member *member = find_member(roster, pid, proc_token(pid));
    if (member && member->job)
        drop_member(member, 0);
}

void roster_start_job(struct roster *roster, uid_t uid, const char *id)
{
    roster_job(roster, uid, id)->is_announced = true;
    int kept = 0;
    struct job *job;
    TAILQ_FOREACH (job, &roster->jobs, link)
        kept += job->is_announced;
    TAILQ_FOREACH (job, &roster->jobs, link) {
        if (kept > ANNOUNCED_LIMIT && job->is_announced) {
            job->is_announced = false;
            kept--;
        }
    }
    roster->on_change(roster->owner);
}

void roster_end_job(struct roster *roster, const char *id)
{
    for (struct member *member = TAILQ_FIRST(&roster->members), *next; member; member = next) {
        next = TAILQ_NEXT(member, link);
        if (member->job && strcmp(member->job->id, id) == 0)
            drop_member(member, 0);
    }
    struct job *job;
    TAILQ_FOREACH (job, &roster->jobs, link) {
        if (strcmp(job->id, id) == 0) {
            job->is_announced = false;
            job->linger_to = 0;
        }
    }
    roster->on_change(roster->owner);
}

/* When the job stops wanting a pause, if nothing happens before. */
static int64_t pause_ends_at(const struct job *job)
{
    int64_t end = job->pausers > 0 ? INT64_MAX : job->linger_to;
    return job->limit_at ? MIN(end, job->limit_at) : end;
}

static void note_limit(struct job *job, int64_t now)
{
    if (job->is_past_limit || job->pausers == 0 || now < pause_ends_at(job))
        return;
    job->is_past_limit = true;
    log_line(LOG_NOTICE, "job %s of user %u has outlasted max_pause", job->id[0] ? job->id : "-",
             job->uid);
}

static void on_time(uv_timer_t *timer)
{
    struct roster *roster = timer->data;
    roster->on_change(roster->owner);
}

bool roster_review(struct roster *roster)
{
    int64_t now = clock_ms(), soonest = INT64_MAX;
    bool wanted = false;
    for (struct job *job = TAILQ_FIRST(&roster->jobs), *next; job; job = next) {
        next = TAILQ_NEXT(job, link);
        note_limit(job, now);
        if (now < pause_ends_at(job)) {
            wanted = true;
            soonest = MIN(soonest, pause_ends_at(job));
        } else if (job->programs == 0 && !job->is_announced) {
            TAILQ_REMOVE(&roster->jobs, job, link);
            free(job);
        }
    }
    uv_timer_stop(&roster->timer);
    if (soonest != INT64_MAX)
        uv_timer_start(&roster->timer, on_time, (uint64_t)(soonest - now) + 1, 0);
    return wanted;
}

long roster_count(const struct roster *roster, uid_t uid, bool collectors)
{
    long count = 0;
    const struct member *member;
    TAILQ_FOREACH (member, &roster->members, link)
        count += member->uid == uid && (member->role == ROLE_COLLECTOR) == collectors;
    return count;
}

void roster_describe(const struct roster *roster, uid_t viewer, FILE *out)
{
    int64_t now = clock_ms();
    const struct job *job;
    TAILQ_FOREACH (job, &roster->jobs, link) {
        if (viewer == 0 || viewer == job->uid)
            fprintf(out, "job %s: uid %u, %d profiled process%s%s\n",
                    job->id[0] ? job->id : "(outside the batch system)", job->uid, job->programs,
                    job->programs == 1 ? "" : "es",
                    job->is_past_limit         ? ", past max_pause"
                    : now < pause_ends_at(job) ? ", holds the pause"
                                               : "");
    }
    const struct member *member;
    TAILQ_FOREACH (member, &roster->members, link) {
        if (member->role == ROLE_COLLECTOR && (viewer == 0 || viewer == member->uid))
            fprintf(out, "collector %d: uid %u\n", member->pid, member->uid);
    }
}
