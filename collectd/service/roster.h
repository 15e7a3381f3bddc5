/* The node's jobs, their profiled programs and the collectors: who is there, and whether any of
 * them wants the monitors paused. Times are clock_ms(). */
#pragma once

#include <stdio.h>
#include <sys/queue.h>
#include <uv.h>

#include "collectd/service/caller.h"
#include "support/config.h"

/* One user's batch job. With an empty id, all that the user runs outside the batch system. */
struct job {
    TAILQ_ENTRY(job) link;
    uid_t uid;
    char id[CALLER_JOB_LIMIT + 1];
    bool is_announced; /* by the batch system, which will also tell of its end */
    int programs, pausers;
    bool has_paused;
    int64_t limit_at;  /* when max_pause runs out; 0 for never */
    int64_t linger_to; /* the pause outlasts its last program until then */
    bool is_past_limit;
};

enum role {
    ROLE_PROGRAM,
    ROLE_PAUSER, /* a program that wants the monitors paused */
    ROLE_COLLECTOR,
};

struct member {
    TAILQ_ENTRY(member) link;
    struct roster *roster;
    enum role role;
    uid_t uid;
    pid_t pid;
    uint64_t token;
    struct job *job;                   /* NULL for a collector */
    char serves[CALLER_JOB_LIMIT + 1]; /* a collector's: the batch job that had it started */
    struct watch *watch;
};

/* Others only read it. */
struct roster {
    uv_loop_t *loop;
    void (*on_change)(void *owner);
    void *owner;
    TAILQ_HEAD(, job) jobs;
    TAILQ_HEAD(, member) members;
    double max_pause_s, between_steps_s;
    uv_timer_t timer;
};

/* `on_change` is called after each change, and must leave the roster alone. */
void roster_init(struct roster *roster, uv_loop_t *loop, void (*on_change)(void *owner),
                 void *owner);

/* For the pauses that begin or linger from now on. */
void roster_configure(struct roster *roster, const struct config *config);

/* Finds or adds it. One that is left empty and unannounced goes at the next roster_review. */
struct job *roster_job(struct roster *roster, uid_t uid, const char *id);

/* The process is a member until it ends. One that is a member already keeps the greater role. */
void roster_add(struct roster *roster, enum role role, uid_t uid, pid_t pid, uint64_t token,
                struct job *job);

/* `job` is an id, or empty. */
void roster_add_collector(struct roster *roster, uid_t uid, pid_t pid, uint64_t token,
                          const char *job);

/* NULL if that process is not one. */
const struct member *roster_collector(const struct roster *roster, pid_t pid, uint64_t token);

/* The process is about to end, and its job's pause is not to linger. */
void roster_leave(struct roster *roster, pid_t pid);

void roster_start_job(struct roster *roster, uid_t uid, const char *id);

/* Processes that it left behind no longer count. */
void roster_end_job(struct roster *roster, const char *id);

/* Drops the jobs that are over, and returns whether any wants the monitors paused. */
bool roster_review(struct roster *roster);

/* A user's collectors, or programs. */
long roster_count(const struct roster *roster, uid_t uid, bool collectors);

/* Root sees all users. */
void roster_describe(const struct roster *roster, uid_t viewer, FILE *out);
