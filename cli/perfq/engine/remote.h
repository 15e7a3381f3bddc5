/* The engine in place of a store: finds jobs, and makes a run's rows look like its files. */
#pragma once

#include "cli/perfq/engine/history.h"
#include "sql/find/job.h"
#include "sql/read/merge.h"

struct remote;

/* As engine_open. */
struct remote *remote_open(const char *url, const char *credentials, struct error *error);

/* Every merge of its run must have been destroyed. */
void remote_destroy(struct remote *remote);

/* Visits all runs that the account may see. */
int remote_each_run(struct remote *remote, history_visitor *visit, void *context,
                    struct error *error);

/* As store_find_job, or with a NULL name as store_latest_job, but -1 on failure. `user` is a
 * pattern or NULL. It prefers the caller's jobs, and refuses a name that several others have used.
 */
int remote_find_job(struct remote *remote, const char *name, const char *user, struct job *job,
                    struct error *error);

/* Makes the directory of one run of the job that was found last readable. Call it again, with no
 * merge open, when the scope changes. */
int remote_mount(struct remote *remote, const struct run *run, struct merge_scope scope,
                 struct error *error);

/* Fails if the engine has failed to give a part of that run. */
int remote_check(const struct remote *remote, struct error *error);
