/* The histograms that the profile alone can fill. */
#include "cli/perfq/html/histogram.h"
#include "cli/perfq/html/parts.h"
#include "sql/read/node.h"
#include "sql/reports/report_sql.h"

/* The columns of html-sizes.sql and html-mean-times.sql. */
enum {
    NAME,
    GROUP,
    VALUE,
    COUNT
};

static json_t *read_histograms(struct request *request, struct walk_query query,
                               const char *if_none, const char *remedy)
{
    AUTO_WALK struct walk *walk = request_walk(request, query);
    if (!walk)
        return NULL;
    AUTO_HISTOGRAMS struct histograms histograms = {0};
    for (sqlite3_stmt *row; (row = walk_next(walk));)
        histogram_add(histogram_of(&histograms, row_text(row, NAME), row_text(row, GROUP)),
                      sqlite3_column_double(row, VALUE), sqlite3_column_double(row, COUNT));
    if (request_check_walk(request, walk) < 0)
        return NULL;
    if (histograms.all.count == 0)
        return request_lacks_detail(request) ? value_missing(NO_DETAIL, NULL)
                                             : value_missing(if_none, remedy);
    return json_pack("{s:b, s:o}", "traced", false, "routines", histograms_json(&histograms));
}

json_t *part_sizes(struct request *request)
{
    return read_histograms(request, (struct walk_query){.sql = sql_reports_html_sizes},
                           request->status.has_mpi ? "No MPI call that moves data was seen."
                                                   : "No MPI calls were seen in this run.",
                           NULL);
}

json_t *part_mean_times(struct request *request)
{
    return read_histograms(
        request, (struct walk_query){sql_reports_html_mean_times, WALK_ANY, NULL},
        "No calls were timed. To time the program's own functions, build it with",
        "perfd-cc -u COMPILER");
}
