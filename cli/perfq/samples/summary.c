#include "cli/perfq/render/output.h"
#include "cli/perfq/samples/samples.h"
#include "sql/read/node.h"
#include "sql/reports/report_sql.h"

/* The columns of sampled-summary.sql. */
enum {
    FUNCTION,
    OBJECT,
    EVENT,
    SAMPLES,
    TIME,
    PERCENT
};

int samples_print_summary(struct request *request)
{
    AUTO_TEXTS struct texts gaps = {0};
    AUTO_STATEMENT sqlite3_stmt *first = request_query(request, sql_reports_sampled_summary);
    if (!first || samples_read_gaps(request, &gaps) < 0)
        return -1;
    if (sqlite3_step(first) != SQLITE_ROW) {
        if (gaps.count > 0) {
            putchar('\n');
            output_line(STYLE_DIM, "Sampling: %s.", gaps.items[0]);
        }
        return 0;
    }
    bool is_time = sqlite3_column_type(first, EVENT) == SQLITE_NULL;
    const struct column columns[] = {
        {"function", request->status.has_mpi ? "Sampled, outside MPI" : "Sampled", COLUMN_TEXT,
         IN_TABLE},
        {"object", "Object", COLUMN_TEXT, IN_TABLE | SPARE},
        {"time_s", "~ CPU (s)", COLUMN_SECONDS, IN_TABLE | IF_ANY},
        {"percent", is_time ? "~ of CPU" : row_text(first, EVENT), COLUMN_PERCENT, IN_TABLE},
    };
    const struct listing heaviest = {
        .sql = sql_reports_sampled_summary, COLUMNS(columns), .table_rows = 3, .is_terse = true};
    putchar('\n');
    if (listing_aside(request, &heaviest, NULL) < 0)
        return -1;
    if (gaps.count > 0)
        output_line(STYLE_DIM,
                    "~ is an estimate from samples, which have gaps (see: perfq hotspots)");
    return 0;
}

static json_t *text_or_null(sqlite3_stmt *row, int column)
{
    return json_from_text((const char *)sqlite3_column_text(row, column));
}

int samples_add_summary(struct request *request, json_t *object)
{
    AUTO_TEXTS struct texts gaps = {0};
    AUTO_STATEMENT sqlite3_stmt *row = request_query(request, sql_reports_sampled_summary);
    if (!row || samples_read_gaps(request, &gaps) < 0)
        return -1;
    json_t *rows = json_array(), *warnings = json_array();
    json_object_set_new(object, "hotspots", rows);
    json_object_set_new(object, "sampling_warnings", warnings);
    for (size_t i = 0; i < gaps.count; i++)
        json_array_append_new(warnings, json_from_text(gaps.items[i]));
    int result;
    while ((result = sqlite3_step(row)) == SQLITE_ROW) {
        bool is_time = sqlite3_column_type(row, EVENT) == SQLITE_NULL;
        json_array_append_new(
            rows,
            json_pack("{s:o, s:o, s:o, s:I, s:o, s:f}", "function", text_or_null(row, FUNCTION),
                      "object", text_or_null(row, OBJECT), "event", text_or_null(row, EVENT),
                      "samples", (json_int_t)sqlite3_column_int64(row, SAMPLES), "time_s",
                      is_time ? json_real(sqlite3_column_double(row, TIME)) : json_null(),
                      "percent", sqlite3_column_double(row, PERCENT)));
    }
    return result == SQLITE_DONE ? 0 : request_query_failed(request, row);
}
