#include "collectd/service/roster_file.h"

#include "collectd/service/log.h"
#include "collectd/service/state_file.h"
#include "support/proc.h"

#define FILE_NAME "roster.json"
#define JOB_FORMAT "{s:I, s:s, s:b, s:b, s:I, s:I}"
#define MEMBER_FORMAT "{s:i, s:I, s:i, s:I, s:s}"

typedef json_int_t number;

void roster_save(const struct roster *roster)
{
    json_t *jobs = json_array(), *members = json_array();
    const struct job *job;
    TAILQ_FOREACH (job, &roster->jobs, link)
        json_array_append_new(jobs, json_pack(JOB_FORMAT, "uid", (number)job->uid, "id", job->id,
                                              "announced", job->is_announced, "has_paused",
                                              job->has_paused, "limit_at", (number)job->limit_at,
                                              "linger_to", (number)job->linger_to));
    const struct member *member;
    TAILQ_FOREACH (member, &roster->members, link)
        json_array_append_new(members, json_pack(MEMBER_FORMAT, "role", member->role, "uid",
                                                 (number)member->uid, "pid", member->pid, "token",
                                                 (number)member->token, "job",
                                                 member->job ? member->job->id : member->serves));
    json_t *all = json_pack("{s:I, s:o, s:o}", "boot", (number)proc_boot_id(), "jobs", jobs,
                            "members", members);
    static bool failed_before;
    struct error error;
    bool failed = state_file_write(FILE_NAME, all, false, &error) < 0;
    if (failed && !failed_before)
        log_line(LOG_ERR, "in the state directory: %s", error.text);
    failed_before = failed;
}

static void load_job(struct roster *roster, json_t *value)
{
    number uid, limit_at, linger_to;
    const char *id;
    int announced, has_paused;
    if (json_unpack(value, JOB_FORMAT, "uid", &uid, "id", &id, "announced", &announced,
                    "has_paused", &has_paused, "limit_at", &limit_at, "linger_to", &linger_to) < 0)
        return;
    struct job *job = roster_job(roster, (uid_t)uid, id);
    job->is_announced = announced;
    job->has_paused = has_paused;
    job->limit_at = limit_at;
    job->linger_to = linger_to;
}

static void load_member(struct roster *roster, json_t *value)
{
    number uid, token;
    const char *id;
    int role, pid;
    if (json_unpack(value, MEMBER_FORMAT, "role", &role, "uid", &uid, "pid", &pid, "token", &token,
                    "job", &id) < 0)
        return;
    /* One that ended unseen must not cause a pause of an instant. */
    if (!proc_is(pid, (uint64_t)token))
        return;
    if (role == ROLE_COLLECTOR)
        roster_add_collector(roster, (uid_t)uid, pid, (uint64_t)token, id);
    else
        roster_add(roster, (enum role)role, (uid_t)uid, pid, (uint64_t)token,
                   roster_job(roster, (uid_t)uid, id));
}

void roster_load(struct roster *roster)
{
    json_auto_t *all = state_file_read(FILE_NAME);
    if (json_integer_value(json_object_get(all, "boot")) != (number)proc_boot_id())
        return;
    size_t i;
    json_t *value;
    json_array_foreach (json_object_get(all, "jobs"), i, value)
        load_job(roster, value);
    json_array_foreach (json_object_get(all, "members"), i, value)
        load_member(roster, value);
}
