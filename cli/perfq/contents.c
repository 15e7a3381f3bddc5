#include "cli/perfq/contents.h"

#include "sql/reports/report_sql.h"

int contents_read(struct contents *contents, struct request *request)
{
    AUTO_STATEMENT sqlite3_stmt *row = request_row(request, sql_reports_contents);
    if (!row)
        return -1;
    *contents = (struct contents){sqlite3_column_int(row, 0), sqlite3_column_int(row, 1),
                                  sqlite3_column_int(row, 2), sqlite3_column_int(row, 3)};
    return 0;
}
