#include "cli/perfq/render/output.h"
#include "cli/perfq/samples/samples.h"
#include "sql/reports/report_sql.h"

static int explain(struct request *request)
{
    AUTO_TEXTS struct texts gaps = {0};
    if (samples_read_gaps(request, &gaps) < 0)
        return -1;
    for (size_t i = 0; i < gaps.count; i++)
        output_line(STYLE_DIM, "Sampling: %s.", gaps.items[i]);
    return 0;
}

char *samples_timing_sql(const char *measured, bool everything, bool by_rank)
{
    return must_format(
        "WITH measured AS MATERIALIZED (%s), asked (everything) AS (SELECT %d), source AS (%s)\n%s",
        measured, everything,
        everything && !by_rank ? sql_reports_sampled_everything
                               : "SELECT * FROM merged_sampled_sums",
        by_rank ? sql_reports_sampled_timing_by_rank : sql_reports_sampled_timing);
}

int samples_list_timing(struct request *request, const struct listing *measured, bool by_rank)
{
    const struct options *options = &request->options;
    bool everything = options->given & OPTION_SAMPLED;
    if (!everything && options->format != FORMAT_TABLE)
        return listing_report(request, measured);

    AUTO_FREE char *sql = samples_timing_sql(measured->sql, everything, by_rank);
    struct listing listing = *measured;
    listing.sql = sql;
    if (!everything)
        return listing_report(request, &listing) < 0 ? -1 : options->columns ? 0 : explain(request);

    /* JSON has the warnings, so they come first; but wrong usage comes before any reading. */
    AUTO_LISTER struct lister check = {0};
    if (lister_init(&check, request, &listing) < 0 ||
        (listing.rank_rule && outliers_choose_ranks(request, listing.rank_rule) < 0) ||
        samples_warn(request) < 0)
        return -1;
    return listing_report(request, &listing);
}
