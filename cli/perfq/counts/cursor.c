#include "cli/perfq/counts/cursor.h"

#include "sql/read/node.h"
#include "sql/reports/report_sql.h"

/* The columns of path-counts.sql. */
enum {
    RANK,
    PATH,
    EVENT,
    INCL,
    EXCL,
    ESTIMATED
};

const struct walk_query cursor_path_counts = {sql_reports_path_counts, WALK_BY_RANK,
                                              sql_reports_path_counts_on_node};

int cursor_open(struct cursor *cursor, struct request *request, struct walk_query query)
{
    cursor->walk = request_walk(request, query);
    if (!cursor->walk)
        return -1;
    cursor_next(cursor);
    return cursor_check(cursor, request);
}

void cursor_next(struct cursor *cursor)
{
    cursor->row = walk_next(cursor->walk);
}

bool cursor_at(struct cursor *cursor, int64_t rank)
{
    while (cursor->row && sqlite3_column_int64(cursor->row, RANK) < rank)
        cursor_next(cursor);
    return cursor->row && sqlite3_column_int64(cursor->row, RANK) == rank;
}

void cursor_take_path(struct cursor *cursor, const struct measures *measures, int64_t rank,
                      int64_t path, struct reading *reading)
{
    for (; cursor_at(cursor, rank) && sqlite3_column_int64(cursor->row, PATH) <= path;
         cursor_next(cursor)) {
        sqlite3_stmt *row = cursor->row;
        int place = measures_place(measures, row_text(row, EVENT));
        if (place >= 0 && sqlite3_column_int64(row, PATH) == path)
            reading_add(reading, place, sqlite3_column_int64(row, INCL),
                        sqlite3_column_int64(row, EXCL), sqlite3_column_int(row, ESTIMATED));
    }
}

int cursor_check(const struct cursor *cursor, struct request *request)
{
    return cursor->walk ? request_check_walk(request, cursor->walk) : 0;
}

void cursor_close(struct cursor *cursor)
{
    walk_destroy(cursor->walk);
}
