#include "cli/perfq/findings/figures.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "cli/perfq/findings/rules.h"
#include "sql/read/functions.h"
#include "sql/read/merge.h"
#include "sql/read/node.h"

#define STEPS_BETWEEN_LOOKS 10000

static json_t *figure_named(const struct figures *figures, const char *name)
{
    json_t *figure = json_object_get(figures->found, name);
    return figure ? figure : json_object_get(figures->given, name);
}

double figures_number(const struct figures *figures, const char *name)
{
    json_t *figure = figure_named(figures, name);
    return json_is_number(figure) ? json_number_value(figure) : NAN;
}

static int bind_figures(sqlite3_stmt *query, const struct figures *figures, struct error *error)
{
    for (int i = 1; i <= sqlite3_bind_parameter_count(query); i++) {
        const char *name = sqlite3_bind_parameter_name(query, i);
        json_t *figure = name ? figure_named(figures, name + 1) : NULL;
        if (!figure)
            return error_set(error, "%s is no threshold, and no column of an earlier query",
                             name ? name : "?");
        if (json_is_string(figure))
            sqlite3_bind_text(query, i, json_string_value(figure), -1, SQLITE_TRANSIENT);
        else if (json_is_integer(figure))
            sqlite3_bind_int64(query, i, json_integer_value(figure));
        else if (json_is_real(figure))
            sqlite3_bind_double(query, i, json_real_value(figure));
    }
    return 0;
}

static json_t *figure_of(struct cell cell)
{
    switch (cell.kind) {
    case CELL_INTEGER:
        return json_integer(cell.integer);
    case CELL_REAL:
        return isfinite(cell.real) ? json_real(cell.real) : json_null();
    case CELL_DIGITS:
        return json_real(cell_number(cell));
    case CELL_TEXT:
        return json_string_nocheck(cell.text);
    default:
        return json_null();
    }
}

static double cpu_s(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static int is_late(void *deadline_s)
{
    return cpu_s() > *(double *)deadline_s;
}

/* A site's query that never ends must not take the first screen from all of its users. */
static int step_in_time(const struct figures *figures, sqlite3_stmt *query, struct error *error)
{
    sqlite3 *db = sqlite3_db_handle(query);
    double most_s = figures_number(figures, RULE_TIME_LIMIT), deadline_s = cpu_s() + most_s;
    sqlite3_progress_handler(db, STEPS_BETWEEN_LOOKS, is_late, &deadline_s);
    int result = sqlite3_step(query);
    sqlite3_progress_handler(db, 0, NULL, NULL);
    if (result == SQLITE_INTERRUPT)
        return error_set(error, "it ran for longer than the threshold %s, %g s", RULE_TIME_LIMIT,
                         most_s);
    return result == SQLITE_ROW || result == SQLITE_DONE ? result : db_error(db, error);
}

static int take_row(struct figures *figures, sqlite3_stmt *query, struct error *error)
{
    int result = step_in_time(figures, query, error);
    if (result < 0)
        return -1;
    for (int i = 0; i < sqlite3_column_count(query); i++) {
        const char *name = sqlite3_column_name(query, i);
        if (result == SQLITE_ROW || !json_object_get(figures->found, name))
            json_object_set_new(figures->found, name,
                                result == SQLITE_ROW ? figure_of(cell_from_row(query, i))
                                                     : json_null());
    }
    if (json_is_string(json_object_get(figures->found, "seconds")))
        return error_set(error, "the column seconds is text, and must be a number");
    return result == SQLITE_ROW;
}

int figures_from_run(struct figures *figures, struct request *request, const char *path,
                     struct error *error)
{
    AUTO_FREE char *sql = rule_read_sql(path, error);
    if (!sql)
        return -1;
    AUTO_STATEMENT sqlite3_stmt *query = request_query(request, sql);
    if (!query)
        return error_set(error, "%s: %s", path, request->error.text);
    int rows = bind_figures(query, figures, error) < 0 ? -1 : take_row(figures, query, error);
    return rows < 0 ? error_set(error, "%s: %s", path, error->text) : rows;
}

struct visit {
    struct figures *figures;
    const char *sql;
    int64_t rank;
    int result;
    struct error *error;
};

static int ask_file(struct visit *visit, sqlite3 *db)
{
    if (functions_add_texts(db, visit->error) < 0)
        return -1;
    AUTO_STATEMENT sqlite3_stmt *query = merge_prepare_on_file(db, visit->sql, visit->error);
    if (!query || bind_figures(query, visit->figures, visit->error) < 0)
        return -1;
    sqlite3_bind_int64(query, sqlite3_bind_parameter_index(query, ":rank"), visit->rank);
    return take_row(visit->figures, query, visit->error) < 0 ? -1 : 1;
}

/* Two machines may claim one name, so the file is known by having the rank. */
static int visit_node(const struct node *node, void *context, struct error *error)
{
    struct visit *visit = context;
    if (!node->detail || visit->result != 0)
        return 0;
    int64_t has_rank;
    AUTO_STATEMENT sqlite3_stmt *look =
        db_prepare(node->detail->db, "SELECT count(*) FROM ranks WHERE rank = ?", error);
    if (!look || db_step(look, &has_rank, error, "i", visit->rank) < 0)
        return -1;
    if (has_rank)
        visit->result = ask_file(visit, node->detail->db);
    return 0;
}

int figures_from_rank(struct figures *figures, struct request *request, const char *path,
                      int64_t rank, struct error *error)
{
    AUTO_FREE char *sql = rule_read_sql(path, error);
    if (!sql)
        return -1;
    AUTO_STATEMENT sqlite3_stmt *node =
        request_query(request, "SELECT node FROM rank_usage WHERE rank = ?");
    if (!node || sqlite3_step(db_bind(node, "i", rank)) != SQLITE_ROW)
        return 0;
    struct visit visit = {figures, sql, rank, 0, error};
    node_read_named(request->run->directory, row_text(node, 0), visit_node, &visit,
                    &request->warnings);
    return visit.result < 0 ? error_set(error, "%s: %s", path, error->text) : visit.result;
}
