#include "cli/perfq/contents.h"
#include "cli/perfq/listing.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/report.h"
#include "sql/reports/report_sql.h"
#include "support/suggest.h"

static const struct column rank_columns[] = {
    {"name", "Routine", COLUMN_TEXT, IN_ALL},
    {"group", "Group", COLUMN_TEXT, 0},
    {"ranks", "Ranks", COLUMN_COUNT, IN_TABLE | SPARE},
    {"idle", "Idle", COLUMN_COUNT, IN_TABLE | SPARE},
    {"avg_s", "Avg (s)", COLUMN_SECONDS, IN_ALL},
    {"min_s", "Min (s)", COLUMN_SECONDS, IN_ALL},
    {"min_rank", "on", COLUMN_ID, IN_ALL},
    {"max_s", "Max (s)", COLUMN_SECONDS, IN_ALL},
    {"max_rank", "on", COLUMN_ID, IN_ALL},
    {"imbalance_s", "Imbalance (s)", COLUMN_SECONDS, IN_ALL},
    {"imbalance_percent", "of max", COLUMN_PERCENT, IN_ALL | SPARE},
    ESTIMATED_COLUMN,
};

static const struct column thread_columns[] = {
    {"name", "Routine", COLUMN_TEXT, IN_ALL},
    {"group", "Group", COLUMN_TEXT, 0},
    {"threads", "Threads", COLUMN_COUNT, IN_TABLE | SPARE},
    {"idle", "Idle", COLUMN_COUNT, IN_TABLE | SPARE},
    {"avg_s", "Avg (s)", COLUMN_SECONDS, IN_ALL},
    {"min_s", "Min (s)", COLUMN_SECONDS, IN_ALL},
    {"min_rank", "on rank", COLUMN_ID, IN_DATA},
    {"min_thread", "thread", COLUMN_ID, IN_DATA},
    {"min_on", "on", COLUMN_ID, IN_TABLE},
    {"max_s", "Max (s)", COLUMN_SECONDS, IN_ALL},
    {"max_rank", "on rank", COLUMN_ID, IN_DATA},
    {"max_thread", "thread", COLUMN_ID, IN_DATA},
    {"max_on", "on", COLUMN_ID, IN_TABLE},
    {"imbalance_s", "Imbalance (s)", COLUMN_SECONDS, IN_ALL},
    {"imbalance_percent", "of max", COLUMN_PERCENT, IN_ALL | SPARE},
    ESTIMATED_COLUMN,
};

static const struct listing by_rank = {
    .sql = sql_reports_balance,
    .columns = COLUMNS(rank_columns),
    .legend = "Exclusive time, and the ranks with least and most; an idle rank never entered the "
              "routine. Imbalance is max - avg. In an MPI call, the rank with least is often the "
              "one that the others wait for.",
};

static const struct listing by_thread = {
    .sql = sql_reports_balance_by_thread,
    .columns = COLUMNS(thread_columns),
    .legend = "Exclusive time, and the RANK.THREAD with least and most; an idle thread never "
              "entered the routine. Imbalance is max - avg. What only main threads ran, or only "
              "the others, is compared among those.",
};

static int print_as_asked(struct request *request)
{
    static const char *const words[] = {"rank", "thread", NULL};
    int by = suggest_or_find(&request->error, "--by value", request->options.by, words);
    return by < 0 ? request_misused(request) : listing_report(request, by ? &by_thread : &by_rank);
}

static int print(struct request *request)
{
    if (request->options.by)
        return print_as_asked(request);
    struct contents contents;
    if (contents_read(&contents, request) < 0)
        return -1;
    /* A single rank has only its threads to be out of balance. */
    if (contents.threads && request->status.ranks_expected == 1)
        return listing_report(request, &by_thread);
    if (listing_report(request, &by_rank) < 0)
        return -1;
    if (contents.threads && request->options.format == FORMAT_TABLE)
        output_line(STYLE_DIM, "A rank's threads are added up (see: --by thread).");
    return 0;
}

const struct report report_balance = {
    .name = "balance",
    .purpose = "How unevenly each routine's time is spread over ranks or threads",
    .help = "The imbalance is the slowest rank's exclusive time less the average: what that\n"
            "rank would save if the work were even. A rank that never entered the routine\n"
            "counts with 0 s.\n\n"
            "  --by thread       Compare threads; the default for one rank with several\n"
            "  --by rank         Compare ranks, with their threads added up\n\n"
            "Examples:\n"
            "  perfq balance --limit 5\n"
            "  perfq balance --rank 1-63     Leave out a rank that has another role\n"
            "  perfq balance --by thread --rank 0\n",
    .options = OPTIONS_OF_RUN | OPTIONS_OF_ROWS | OPTION_BY,
    .print = print,
};
