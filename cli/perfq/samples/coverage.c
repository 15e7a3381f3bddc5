#include "cli/perfq/render/output.h"
#include "cli/perfq/samples/samples.h"
#include "sql/read/node.h"
#include "sql/reports/report_sql.h"

/* The columns of sampled-coverage.sql. */
enum {
    SAMPLES,
    EVENT,
    SAMPLED_S,
    MPI_PERCENT,
    USER_S,
    KERNEL_S,
    RANKS
};

int samples_read_gaps(struct request *request, struct texts *gaps)
{
    AUTO_STATEMENT sqlite3_stmt *row = request_query(request, sql_reports_sampled_gaps);
    if (!row)
        return -1;
    int result;
    while ((result = sqlite3_step(row)) == SQLITE_ROW)
        texts_add_once(gaps, row_text(row, 0));
    return result == SQLITE_DONE ? 0 : request_query_failed(request, row);
}

int samples_warn(struct request *request)
{
    AUTO_TEXTS struct texts gaps = {0};
    AUTO_STATEMENT sqlite3_stmt *row = request_row(request, sql_reports_sampled_coverage);
    if (!row || samples_read_gaps(request, &gaps) < 0)
        return -1;
    if (sqlite3_column_int64(row, RANKS) == 0)
        texts_add(&gaps, "no samples were taken: sampling was off (see: perfd-wrap --help)");
    else if (sqlite3_column_int64(row, SAMPLES) == 0 && gaps.count == 0)
        texts_add(&gaps, sqlite3_column_type(row, EVENT) == SQLITE_NULL
                             ? "no samples were taken: the program used too little CPU time"
                             : "no samples were taken: there were too few events (see: "
                               "perfd-wrap --sample-on EVENT@PERIOD)");
    texts_merge(&request->warnings, &gaps);
    return 0;
}

int samples_print_coverage(struct request *request)
{
    AUTO_STATEMENT sqlite3_stmt *row = request_row(request, sql_reports_sampled_coverage);
    if (!row)
        return -1;
    int64_t samples = sqlite3_column_int64(row, SAMPLES);
    if (samples == 0)
        return 0;
    bool is_time = sqlite3_column_type(row, EVENT) == SQLITE_NULL;
    AUTO_FREE char *what =
        is_time ? must_format("%.2f s of CPU time", sqlite3_column_double(row, SAMPLED_S))
                : must_strdup(row_text(row, EVENT));
    AUTO_FREE char *in_mpi =
        must_format(", %.0f%% of it inside MPI", sqlite3_column_double(row, MPI_PERCENT));
    putchar('\n');
    output_line(STYLE_DIM, "Estimated from %s sample%s of %s over all threads of %s%s.",
                SPELL(cell_integer(samples), COLUMN_COUNT), plural(samples), what,
                request->options.given & OPTION_RANK ? "the chosen ranks" : "all ranks",
                request->status.has_mpi ? in_mpi : "");
    if (is_time && sqlite3_column_type(row, USER_S) != SQLITE_NULL)
        output_line(STYLE_DIM,
                    "The kernel counted %.2f s in user code. Its own %.2f s are not sampled, nor "
                    "is time asleep.",
                    sqlite3_column_double(row, USER_S), sqlite3_column_double(row, KERNEL_S));
    return 0;
}
