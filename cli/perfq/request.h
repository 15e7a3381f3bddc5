/* One use of perfq: its options, the run that it is about, and what it has to tell the user.
 * A function that fails here leaves its reason in `error`. */
#pragma once

#include <limits.h>

#include "cli/perfq/options.h"
#include "cli/perfq/overhead.h"
#include "sql/find/job.h"
#include "sql/read/walk.h"

/* As of the data that the report shows. */
struct run_status {
    int64_t ranks_expected, ranks_reported, nodes;
    bool has_mpi;
    char *command;
    char *estimates;          /* the warning that is about those, if any */
    struct overhead overhead; /* only with --overhead */
};

struct request {
    struct options options;
    bool prefers_running; /* of several runs; a report may set it before its first query */
    const char *side;     /* of the messages to read; a report may set it before its first query */

    char store[PATH_MAX];  /* or the engine's URL */
    struct remote *remote; /* NULL if it reads files */
    struct job job;
    const struct run *run;
    struct merge *merge;
    struct run_status status; /* set by the first query */
    char *narrowing;          /* which ranks perfq itself has chosen to show, if it has */

    struct texts warnings; /* how the data falls short */
    struct texts gaps;     /* those of them that came with `status`, and go with it */
    struct texts notes;    /* other things to say on stderr */
    struct error error;
    bool misused;       /* the failure is wrong usage */
    bool is_over_limit; /* the report is done, but the run fails the user's check: see `error` */
};

/* Marks the failure in `error` as wrong usage. Returns -1. */
int request_misused(struct request *request);

/* Sets `store`, and brings this node's data there up to date. */
int request_open_store(struct request *request);

/* The same, unless the options name an engine: then it sets `remote` too. */
int request_open_source(struct request *request);

/* Returns `result`, unless the engine has failed: that is the error, and no mere warning. */
int request_check_source(struct request *request, int result);

/* Sets `job` to the one called `name`, or with NULL to the latest; and `run` if the name has a
 * run's number. */
int request_find_job(struct request *request, const char *name);

/* A query on the run, ready to step. The first one chooses and opens the run. NULL on failure. */
sqlite3_stmt *request_query(struct request *request, const char *sql);

/* The same a node at a time, where that can be. request_check_walk follows the last row. */
struct walk *request_walk(struct request *request, struct walk_query query);
int request_check_walk(struct request *request, const struct walk *walk);

/* Chooses and opens the run and sets `status`, if no query has yet. */
int request_open_run(struct request *request);

/* Goes on as if --rank had named these. No query may be open. Takes over the text for the headline.
 */
int request_narrow(struct request *request, const int64_t *ranks, size_t count, char *narrowing);

/* As request_query, for SQL from the user, whose faults are wrong usage. */
sqlite3_stmt *request_user_query(struct request *request, const char *sql);

/* A query that has been stepped to its one row. */
sqlite3_stmt *request_row(struct request *request, const char *sql);

/* Sets the error from the statement's failure. Returns -1. */
int request_query_failed(struct request *request, sqlite3_stmt *statement);

/* Whether --rank lets this rank in. */
bool request_selects(const struct request *request, int64_t rank);

/* Whether some node has published only its totals. What a report does not find in the detail is
 * then unknown, and it says NO_DETAIL and not that there is none. */
bool request_lacks_detail(const struct request *request);
#define NO_DETAIL "This is not in the totals, and a running node publishes its detail later."

/* For a report that has found nothing in the detail: if that may be why, fails and says so. */
int request_need_detail(struct request *request);

void request_clear(struct request *request);
