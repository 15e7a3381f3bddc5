/* A query and its columns: the usual form of a report, or of a part of one. */
#pragma once

#include "cli/perfq/outliers.h"

#define AUTO_LISTER CLEANUP(lister_clear)

struct listing {
    const char *sql; /* yields a column of each name, in any order; NULL if C makes the rows */
    struct columns columns;
    const char *legend;        /* under a table; may be NULL */
    const char *mark;          /* what a table says of ~, if not that times were throttled */
    int64_t table_rows;        /* unless --limit says otherwise; 0 for the usual number */
    const char *way_to_more;   /* for listing_aside: what shows the rows that it leaves out */
    const char *if_empty;      /* said in place of a table without rows; else it is a note */
    enum walk_promise promise; /* what `sql` allows; see struct walk_query */
    const char *node_sql;
    struct outlier_rule outliers;      /* for a table with a row for each rank or the like */
    const struct rank_rule *rank_rule; /* for one with many rows for each */
    bool needs_mpi;
    bool is_terse; /* a table says nothing of what it cut or left out */
};

/* A listing on its way out, as --format, --sort, --limit and --columns want it. */
struct lister {
    struct request *request;
    const struct listing *listing;
    struct renderer *renderer;
    char *sql;
    int64_t limit;    /* on the rows printed */
    const char *sort; /* what `sql` has been sorted by, or NULL */
    bool may_pick;    /* a table may have outliers in place of its first rows */
    char *picked;     /* what it says of them */
};

/* Prints the listing as the whole report. */
int listing_report(struct request *request, const struct listing *listing);

/* The same, with further members for JSON. */
int listing_report_with(struct request *request, const struct listing *listing, json_t *more);

/* The same for a report whose --by takes one word, and then chooses `other`. */
int listing_report_by(struct request *request, const struct listing *usual, const char *word,
                      const struct listing *other);

/* Prints the listing as a further table, to which the user's options for rows do not apply. */
int listing_aside(struct request *request, const struct listing *listing, const char *sort);

/* In a table, says so and returns true if the run made no MPI calls. Otherwise it is a note. */
bool listing_lacks_mpi(struct request *request);

/* The steps of listing_report, for a report that does more between them. The first reads no data,
 * so that wrong usage is found first. The second takes the rows of a statement made from `sql`.
 * The third prints what remains; `more` is NULL or holds further members for JSON. */
int lister_init(struct lister *lister, struct request *request, const struct listing *listing);
int lister_add_rows(struct lister *lister, sqlite3_stmt *rows);
void lister_finish(struct lister *lister, json_t *more);

/* In place of the second, for the rows of the listing's own query: starts it, and takes them. Only
 * these give outliers, and go a node at a time. */
struct walk *lister_walk(struct lister *lister);
int lister_add_walk(struct lister *lister, struct walk *walk);

void lister_clear(struct lister *lister);
