#include <math.h>

#include "cli/perfq/headline.h"
#include "cli/perfq/listing.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/report.h"
#include "cli/perfq/series/draw.h"
#include "cli/perfq/series/pick.h"
#include "cli/perfq/window.h"

static const struct column columns[] = {
    {"time_s", "Time (s)", COLUMN_SECONDS, IN_ALL},
    {"rank", "Rank", COLUMN_ID, IN_ALL},
    {"metric", "Metric", COLUMN_TEXT, IN_ALL},
    {"value", "Value", COLUMN_MEASURE, IN_ALL},
    {"duration_s", "Over (s)", COLUMN_SECONDS, IN_ALL},
    {"peak", "Peak", COLUMN_MEASURE, IN_ALL | SPARE},
    {"kind", "Kind", COLUMN_TEXT, IN_DATA},
    {"unit", "Unit", COLUMN_TEXT, IN_DATA},
    ESTIMATED_COLUMN,
};

static int print_points(struct request *request, struct window window, const char *picked)
{
    AUTO_FREE char *sql =
        must_format("SELECT * FROM series WHERE %s AND time_s > %.17g AND time_s <= %.17g"
                    " ORDER BY time_s, rank, kind, metric",
                    picked, window_from_s(window), window_until_s(window));
    return listing_report(request, &(struct listing){.sql = sql, .columns = COLUMNS(columns)});
}

static int draw(struct request *request, struct window window, const char *picked)
{
    double end_s;
    if (plots_read_end(request, &end_s) < 0)
        return -1;
    bool is_overview = !request->options.metric;
    CLEANUP(plots_clear)
    struct plots plots = {window_from_s(window),
                          fmin(window_until_s(window), end_s),
                          is_overview ? draw_overview_width() : draw_charts_width(),
                          {0}};
    AUTO_FREE char *chunks = must_format("SELECT * FROM packed_series WHERE %s", picked);
    if (plots.from_s < plots.to_s && plots_read(&plots, request, chunks) < 0)
        return -1;

    headline_print(request);
    if (end_s == 0)
        output_line(STYLE_PLAIN, "This run has no time series yet.");
    else if (plots.from_s >= plots.to_s)
        output_line(STYLE_PLAIN, "The series end at %.3f s, before --from.", end_s);
    else if (is_overview)
        draw_overview(&plots);
    else
        draw_charts(&plots);
    return 0;
}

static int print(struct request *request)
{
    struct window window;
    if (window_read(&window, request, request->options.to) < 0)
        return -1;
    AUTO_FREE char *picked = pick_metrics(request);
    if (!picked)
        return -1;
    if (request->options.format == FORMAT_TABLE && !(request->options.given & OPTIONS_OF_ROWS))
        return draw(request, window, picked);
    return print_points(request, window, picked);
}

const struct report report_series = {
    .name = "series",
    .purpose = "MPI, CPU, memory, counters and the heaviest regions over time",
    .help = "A point has what was added during the duration that ends at its time, or a\n"
            "level's highest value. Older points are merged: sums stay exact, and `peak`\n"
            "keeps the highest rate a second. Times count from each rank's start.\n\n"
            "  --metric LIST     cpu_s, mpi_s, messages, bytes, rss_bytes, heap_bytes, an\n"
            "                    event or a region; the table then has a chart for each\n"
            "  --from TIME       A window, such as --from 90 --until 15min\n"
            "  --until TIME      (or --to)\n\n"
            "With --sort, --limit or --columns the table lists the points.\n\n"
            "Examples:\n"
            "  perfq series --metric mpi_s,rss_bytes\n"
            "  perfq series --rank 0 --from 1h --format csv\n",
    .options = OPTIONS_OF_RUN | OPTIONS_OF_ROWS | OPTION_METRIC | OPTIONS_OF_WINDOW,
    .print = print,
};
