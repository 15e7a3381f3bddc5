#include "cli/perfq/counts/cursor.h"

#include "sql/read/node.h"

/* The columns of path-counts.sql. */
enum {
    RANK,
    PATH,
    EVENT,
    INCL,
    EXCL,
    ESTIMATED
};

int cursor_open(struct cursor *cursor, struct request *request, const char *sql)
{
    cursor->row = request_query(request, sql);
    if (!cursor->row)
        return -1;
    cursor_next(cursor);
    return cursor_check(cursor, request);
}

void cursor_next(struct cursor *cursor)
{
    cursor->result = sqlite3_step(cursor->row);
}

bool cursor_at(struct cursor *cursor, int64_t rank)
{
    while (cursor->result == SQLITE_ROW && sqlite3_column_int64(cursor->row, RANK) < rank)
        cursor_next(cursor);
    return cursor->result == SQLITE_ROW && sqlite3_column_int64(cursor->row, RANK) == rank;
}

void cursor_take_path(struct cursor *cursor, const struct measures *measures, int64_t rank,
                      int64_t path, struct reading *reading)
{
    sqlite3_stmt *row = cursor->row;
    for (; cursor_at(cursor, rank) && sqlite3_column_int64(row, PATH) <= path;
         cursor_next(cursor)) {
        int place = measures_place(measures, row_text(row, EVENT));
        if (place >= 0 && sqlite3_column_int64(row, PATH) == path)
            reading_add(reading, place, sqlite3_column_int64(row, INCL),
                        sqlite3_column_int64(row, EXCL), sqlite3_column_int(row, ESTIMATED));
    }
}

int cursor_check(const struct cursor *cursor, struct request *request)
{
    bool is_sound = !cursor->row || cursor->result == SQLITE_ROW || cursor->result == SQLITE_DONE;
    return is_sound ? 0 : request_query_failed(request, cursor->row);
}

void cursor_close(struct cursor *cursor)
{
    sqlite3_finalize(cursor->row);
}
