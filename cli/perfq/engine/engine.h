/* A ClickHouse server or cluster with the tables of sql/engine/. */
#pragma once

#include "cli/perfq/engine/account.h"
#include "cli/perfq/engine/wire.h"
#include "support/cleanup.h"

#define AUTO_ENGINE CLEANUP(cleanup_engine)
#define AUTO_ANSWER CLEANUP(engine_answer_clear)

#define ENGINE_MOST_COLUMNS 64
#define ENGINE_FORMAT 1 /* the number of the last migration */

struct engine;

/* Sends nothing yet. `credentials` is as for account_read. With a NULL `url` it is the file's.
 * NULL on failure. */
struct engine *engine_create(const char *url, const char *credentials, struct error *error);
void engine_destroy(struct engine *engine);

/* Before reading or pushing: checks that every shard answers, that it has this release's tables,
 * and that the account's settings would not hide a part of an answer. */
int engine_check(struct engine *engine, struct error *error);

/* Both of those. */
struct engine *engine_open(const char *url, const char *credentials, struct error *error);

const char *engine_url(const struct engine *engine);
const char *engine_database(const struct engine *engine);
const struct account *engine_account(const struct engine *engine);

/* The one in which later statements look for tables; at first, the account's. */
void engine_use(struct engine *engine, const char *database);

/* Runs one statement that has no answer. Users' text goes through wire_quote. */
int engine_run(struct engine *engine, const char *sql, struct error *error);

/* Sends `INSERT ... FORMAT RowBinary`, a newline and the rows. Every shard has them on return. */
int engine_insert(struct engine *engine, const struct bytes *body, struct error *error);

/* All of an answer, in a temporary file. */
struct engine_answer {
    char types[ENGINE_MOST_COLUMNS + 1];
    const char *start, *end;
    int64_t rows;
};

/* `sql` is one query that starts with "SELECT ", without DISTINCT, UNION or FORMAT at its top.
 * `types` has a letter of wire.h for each column, so cast what is not a plain column: toInt64(x).
 * Fails unless the answer is whole. Clear it either way. */
int engine_fetch(struct engine *engine, const char *sql, const char *types,
                 struct engine_answer *answer, struct error *error);

/* Reads the row at `at`, and returns the place of the next, which is `end` after the last. */
const char *engine_answer_row(const struct engine_answer *answer, const char *at,
                              struct wire_value *row);

void engine_answer_clear(struct engine_answer *answer);

/* For an answer with too few rows: a proxy can pass on a dying server's last bytes as a whole
 * answer. Returns -1. */
int engine_broke_off(const struct engine *engine, struct error *error);

/* Its texts end with a NUL, and last for the call. A failure ends the visits. */
typedef int engine_visitor(const struct wire_value *row, void *context, struct error *error);

/* engine_fetch, and then a visit for each row. */
int engine_select(struct engine *engine, const char *sql, const char *types, engine_visitor *visit,
                  void *context, struct error *error);

/* For a query of one 64-bit integer. Without a row, it is 0. */
int engine_number(struct engine *engine, const char *sql, int64_t *number, struct error *error);

struct engine_column {
    char *table, *name;
    char type; /* 0 for an array */
};

/* The columns of all tables of an opened engine; the last has no name. */
const struct engine_column *engine_columns(const struct engine *engine);

static inline void cleanup_engine(struct engine **engine)
{
    engine_destroy(*engine);
}
