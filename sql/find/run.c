#include "sql/find/run.h"

#include <string.h>
#include <sys/param.h>

#include "sql/read/node.h"
#include "sql/read/read_sql.h"
#include "support/alloc.h"

/* The columns of node-facts.sql. */
enum {
    JOB,
    USER,
    WORLD_SIZE,
    RANKS,
    START,
    ELAPSED,
    LOWEST_RANK,
    PROGRAM,
    STATES
};

/* The first that any rank is in is the run's. */
static const char *const states[] = {"running", "lost", "killed", "ended", "exited"};

unsigned run_states_in(const char *names)
{
    unsigned found = 0;
    for (size_t i = 0; i < LENGTH(states); i++)
        found |= strstr(names, states[i]) ? 1U << i : 0;
    return found;
}

static void add_facts(struct run *run, sqlite3_stmt *row)
{
    bool first = run->nodes++ == 0;
    if (first) {
        run->job = must_strdup(row_text(row, JOB));
        run->user = must_strdup(row_text(row, USER));
    }
    if (first || sqlite3_column_int64(row, LOWEST_RANK) < run->lowest_rank) {
        run->lowest_rank = sqlite3_column_int64(row, LOWEST_RANK);
        free(run->program);
        run->program = must_strdup(row_text(row, PROGRAM));
    }
    if (first || sqlite3_column_double(row, START) < run->start)
        run->start = sqlite3_column_double(row, START);
    if (sqlite3_column_type(row, ELAPSED) != SQLITE_NULL)
        run->elapsed_s = MAX(run->elapsed_s, sqlite3_column_double(row, ELAPSED));
    run->ranks_expected = MAX(run->ranks_expected, sqlite3_column_int64(row, WORLD_SIZE));
    run->ranks_reported += sqlite3_column_int64(row, RANKS);
    run->states |= run_states_in(row_text(row, STATES));
}

static int add_launchers(struct run *run, const struct node_file *file, struct error *error)
{
    sqlite3_stmt *row = db_prepare_kept(file->db, "SELECT run_key FROM launchers", error);
    int result = SQLITE_ERROR;
    while (row && (result = sqlite3_step(row)) == SQLITE_ROW)
        texts_add_once(&run->launchers, row_text(row, 0));
    return result == SQLITE_DONE ? 0 : node_file_error(file, error);
}

static int add_node(const struct node *node, void *context, struct error *error)
{
    struct run *run = context;
    AUTO_FREE char *sql =
        must_format("WITH node_ranks AS (%s) %s", sql_read_node_ranks, sql_read_node_facts);
    sqlite3_stmt *row = db_prepare_kept(node->state->db, sql, error);
    if (!row || sqlite3_step(row) != SQLITE_ROW)
        return node_file_error(node->state, error);
    node_await_turn(node);
    if (add_launchers(run, node->state, error) < 0)
        return -1;
    if (sqlite3_column_int64(row, RANKS) > 0)
        add_facts(run, row);
    run->updated = MAX(run->updated, node->state->updated);
    return 0;
}

bool run_read(struct run *run, const char *directory)
{
    *run = (struct run){.directory = must_strdup(directory), .elapsed_s = -1};
    node_read(directory, (struct node_reading){add_node, run, .takes_turns = true}, &run->problems);
    return run->nodes > 0;
}

const char *run_state(const struct run *run)
{
    size_t i = 0;
    while (i + 1 < LENGTH(states) && !(run->states & (1U << i)))
        i++;
    return states[i];
}

bool run_is_running(const struct run *run)
{
    return run_state(run) == states[0];
}

void run_clear(struct run *run)
{
    free(run->directory);
    free(run->job);
    free(run->user);
    free(run->program);
    texts_clear(&run->launchers);
    texts_clear(&run->problems);
    *run = (struct run){0};
}
