#include "sql/read/unpack.h"

#include "sql/points.h"
#include "sql/read/vtab.h"
#include "support/alloc.h"

enum {
    END,
    DURATION,
    VALUE,
    PEAK,
    START_ARGUMENT,
    POINTS_ARGUMENT
};

struct cursor {
    struct vtab_cursor range;
    struct chunk chunk;
    double start; /* of the point that it is at, in steps */
};

static int connect_table(sqlite3 *db, void *context, int count, const char *const *arguments,
                         sqlite3_vtab **table, char **error)
{
    (void)context, (void)count, (void)arguments, (void)error;
    return vtab_connect(db, "end_s, duration_s, value, peak, start HIDDEN, points HIDDEN",
                        sizeof **table, table);
}

/* Only a plan that has both arguments will do. */
static int plan(sqlite3_vtab *table, sqlite3_index_info *info)
{
    (void)table;
    unsigned given = 0;
    for (int i = 0; i < info->nConstraint; i++) {
        int argument = info->aConstraint[i].iColumn - START_ARGUMENT;
        if (argument >= 0 && info->aConstraint[i].usable && !(given & 1U << argument) &&
            info->aConstraint[i].op == SQLITE_INDEX_CONSTRAINT_EQ) {
            given |= 1U << argument;
            info->aConstraintUsage[i].argvIndex = argument + 1;
            info->aConstraintUsage[i].omit = true;
        }
    }
    info->estimatedCost = CHUNK_POINTS;
    return given == 3 ? SQLITE_OK : SQLITE_CONSTRAINT;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor)
{
    (void)table;
    *cursor = must_calloc(1, sizeof(struct cursor));
    return SQLITE_OK;
}

static int first(sqlite3_vtab_cursor *base, int plan_number, const char *plan_text, int count,
                 sqlite3_value **arguments)
{
    (void)plan_number, (void)plan_text, (void)count;
    struct cursor *cursor = (struct cursor *)base;
    const unsigned char *bytes = sqlite3_value_blob(arguments[1]);
    cursor->range.at = 0;
    cursor->start = sqlite3_value_double(arguments[0]);
    if (!chunk_unpack(&cursor->chunk, bytes, (size_t)sqlite3_value_bytes(arguments[1]))) {
        base->pVtab->zErrMsg = sqlite3_mprintf("a time series is damaged");
        return SQLITE_ERROR;
    }
    cursor->range.end = cursor->chunk.count;
    return SQLITE_OK;
}

static int next(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    cursor->start += (double)cursor->chunk.points[cursor->range.at++].steps;
    return SQLITE_OK;
}

static int column(sqlite3_vtab_cursor *base, sqlite3_context *result, int which)
{
    const struct cursor *cursor = (struct cursor *)base;
    struct point point = cursor->chunk.points[cursor->range.at];
    if (which == END)
        sqlite3_result_double(result, (cursor->start + (double)point.steps) / POINT_STEPS_PER_S);
    else if (which == DURATION)
        sqlite3_result_double(result, (double)point.steps / POINT_STEPS_PER_S);
    else if (which == VALUE)
        sqlite3_result_int64(result, point.value);
    else if (which == PEAK)
        sqlite3_result_double(result, point_peak_rate(point));
    return SQLITE_OK;
}

int unpack_add_points(sqlite3 *db, struct error *error)
{
    static const sqlite3_module module = {
        .xConnect = connect_table,
        .xDisconnect = vtab_disconnect,
        .xBestIndex = plan,
        .xOpen = open_cursor,
        .xClose = vtab_close,
        .xFilter = first,
        .xNext = next,
        .xEof = vtab_is_at_end,
        .xColumn = column,
        .xRowid = vtab_row_id,
    };
    return sqlite3_create_module(db, "unpack_points", &module, NULL) == SQLITE_OK
               ? 0
               : db_error(db, error);
}
