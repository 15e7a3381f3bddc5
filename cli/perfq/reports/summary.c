#include <inttypes.h>
#include <math.h>

#include "cli/perfq/contents.h"
#include "cli/perfq/findings/findings.h"
#include "cli/perfq/findings/split.h"
#include "cli/perfq/headline.h"
#include "cli/perfq/listing.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/report.h"
#include "cli/perfq/samples/samples.h"
#include "sql/reports/report_sql.h"

#define MOST_RANKS_SHOWN 4 /* in summary-ranks.sql */
#define EVEN_BALANCE 0.9   /* from which a table of ranks would show nothing */
#define LABEL_WIDTH 12

static const struct column routine_columns[] = {
    {"name", "Routine", COLUMN_TEXT, IN_DATA},
    {"group", "Group", COLUMN_TEXT, IN_DATA},
    {"routine", "Where the time went", COLUMN_TEXT, IN_TABLE},
    {"kind", "Kind", COLUMN_TEXT, IN_TABLE | IF_ANY | SPARE},
    {"time_s", "Time (s)", COLUMN_SECONDS, IN_ALL},
    {"percent", "Share", COLUMN_PERCENT, IN_ALL},
    {"share", "", COLUMN_BAR, IN_TABLE | SPARE},
    {"calls", "Calls", COLUMN_COUNT, IN_ALL | SPARE},
    {"bytes", "Bytes", COLUMN_BYTES, IN_DATA},
    ESTIMATED_COLUMN,
};

static const struct column rank_columns[] = {
    {"rank", "Rank", COLUMN_ID, IN_TABLE},
    {"node", "Node", COLUMN_TEXT, IN_TABLE | SPARE},
    {"compute_s", "Compute (s)", COLUMN_SECONDS, IN_TABLE},
    {"mpi_s", "MPI (s)", COLUMN_SECONDS, IN_TABLE},
    {"share", "█ compute  · MPI", COLUMN_BAR, IN_TABLE | SPARE},
};

static const struct listing routines = {
    .sql = sql_reports_summary,
    .columns = COLUMNS(routine_columns),
    .table_rows = 4,
    .is_terse = true,
};

static const struct listing ranks = {
    .sql = sql_reports_summary_ranks,
    .columns = COLUMNS(rank_columns),
    .is_terse = true,
};

static void print_fact(const char *label, const char *text)
{
    int width = output_width() < (size_t)4 * LABEL_WIDTH ? 0 : LABEL_WIDTH - 1;
    output_hanging_line(STYLE_PLAIN, (size_t)width + 1, "%-*s %s", width, label, text);
}

static void print_data(const struct request *request, const struct split *split)
{
    const struct run_status *status = &request->status;
    bool is_whole = request->warnings.count == (status->estimates != NULL);
    AUTO_FREE char *memory =
        must_format("; peak memory %s, on rank %" PRId64,
                    SPELL(cell_measured(split->max_rss_bytes), COLUMN_BYTES), split->max_rss_rank);
    AUTO_FREE char *text = must_format("%s, from %" PRId64 " of %" PRId64 " rank%s%s",
                                       is_whole ? "complete" : "incomplete", status->ranks_reported,
                                       status->ranks_expected, plural(status->ranks_expected),
                                       isnan(split->max_rss_bytes) ? "" : memory);
    print_fact("Data:", text);
}

/* What was not measured is named at the foot of the screen. */
static char *spell_split(const struct request *request, const struct split *split)
{
    const struct {
        const char *name;
        double seconds;
        bool applies;
    } parts[] = {
        {"compute", split->compute_s, true},
        {"MPI", split->mpi_s, request->status.has_mpi},
        {"OpenMP", split->omp_s, true},
        {"I/O", split->io_s, true},
    };
    AUTO_TEXTS struct texts shares = {0};
    double so_far_s = 0;
    for (size_t i = 0; i < LENGTH(parts); i++) {
        if (parts[i].applies && !isnan(parts[i].seconds)) {
            /* The running sum is what is rounded, so that the shares add up. */
            long before = lround(100 * so_far_s / split->run_s);
            so_far_s += parts[i].seconds;
            texts_add(&shares, "%s %s%ld%%", parts[i].name, split->is_estimate ? "~" : "",
                      lround(100 * so_far_s / split->run_s) - before);
        }
    }
    return texts_join(&shares, ", ", SIZE_MAX);
}

static void print_time(const struct request *request, const struct split *split)
{
    const char *run = SPELL(cell_real(split->run_s), COLUMN_SECONDS);
    AUTO_FREE char *shares = spell_split(request, split);
    AUTO_FREE char *text =
        request->status.has_mpi
            ? must_format("%s s: %s; and %s s of start-up", run, shares,
                          SPELL(cell_real(split->startup_s), COLUMN_SECONDS))
            : must_format("%s s: %s. No MPI calls were seen in this run.", run, shares);
    print_fact("Time:", text);
}

static void print_efficiency(const struct split *split)
{
    if (isnan(split->load_balance))
        return;
    AUTO_FREE char *text =
        must_format("parallel %.0f%% = load balance %.0f%% × communication %.0f%%",
                    100 * split->parallel, 100 * split->load_balance, 100 * split->communication);
    print_fact("Efficiency:", text);
}

static void print_overview(const struct request *request, const struct split *split)
{
    headline_print(request);
    print_data(request, split);
    if (split->run_s > 0) {
        print_time(request, split);
        print_efficiency(split);
    }
    putchar('\n');
}

static int print_ranks(struct request *request, const struct split *split)
{
    if (!(split->load_balance < EVEN_BALANCE))
        return 0;
    AUTO_STATEMENT sqlite3_stmt *row = request_row(request, "SELECT ranks FROM run_split");
    if (!row)
        return -1;
    int64_t count = sqlite3_column_int64(row, 0);
    putchar('\n');
    if (listing_aside(request, &ranks, NULL) < 0)
        return -1;
    if (count > MOST_RANKS_SHOWN)
        output_line(STYLE_DIM, "The 2 of %s ranks that compute most, and the 2 that compute least.",
                    SPELL(cell_integer(count), COLUMN_COUNT));
    return 0;
}

static void print_unmeasured(const struct split *split)
{
    AUTO_FREE char *list = texts_join(&split->unmeasured, "; ", SIZE_MAX);
    if (split->unmeasured.count > 0)
        output_hanging_line(STYLE_DIM, 2, "Not measured: %s", list);
}

static void print_next_steps(const struct request *request, const struct contents *contents)
{
    bool has_mpi = request->status.has_mpi;
    if (contents->threads && (has_mpi || contents->own_code))
        output_line(STYLE_DIM, "Times add up a rank's threads (see: perfq timing --by thread)");
    output_line(STYLE_DIM, "More: perfq timing | hotspots%s%s%s%s%s",
                contents->own_code ? " | calltree | callers" : "",
                has_mpi || contents->threads ? " | balance" : "",
                has_mpi ? " | mpi | commmatrix | ranks" : "", contents->heap ? " | heap" : "",
                contents->io ? " | io" : "");
}

static int print_screen(struct lister *lister, const struct split *split,
                        const struct findings *findings)
{
    struct request *request = lister->request;
    struct contents contents;
    if (contents_read(&contents, request) < 0)
        return -1;
    print_overview(request, split);
    lister_finish(lister, NULL);
    if (samples_print_summary(request) < 0 || print_ranks(request, split) < 0)
        return -1;
    putchar('\n');
    findings_print(findings);
    print_unmeasured(split);
    print_next_steps(request, &contents);
    return 0;
}

static int print_json(struct lister *lister, const struct split *split,
                      const struct findings *findings)
{
    json_auto_t *more = split_json(split), *list = findings_json(findings);
    json_object_update(more, list);
    if (samples_add_summary(lister->request, more) < 0)
        return -1;
    lister_finish(lister, more);
    return 0;
}

static int print(struct request *request)
{
    AUTO_LISTER struct lister lister = {0};
    if (request->options.format == FORMAT_CSV)
        return listing_report(request, &routines);
    AUTO_SPLIT struct split split = {0};
    if (lister_init(&lister, request, &routines) < 0 || split_read(&split, request) < 0)
        return -1;
    AUTO_STATEMENT sqlite3_stmt *rows = request_query(request, lister.sql);
    AUTO_FINDINGS struct findings findings = {0};
    if (!rows || findings_collect(&findings, request) < 0 || lister_add_rows(&lister, rows) < 0)
        return -1;
    if (request->options.format == FORMAT_TABLE)
        return print_screen(&lister, &split, &findings);
    return print_json(&lister, &split, &findings);
}

const struct report report_summary = {
    .name = "summary",
    .purpose = "Where the time went and what to fix, on one screen (the default)",
    .help = "The split is the average rank's time. Compute includes whatever was not\n"
            "measured. Parallel efficiency is the average rank's share of time outside MPI;\n"
            "load balance compares that rank with the busiest; communication is the busiest\n"
            "rank's share. The rows are the routines' exclusive times on the average rank.\n\n"
            "Findings are ranked by the seconds at stake, and no second counts twice. They\n"
            "come from rules in files, which the folder PERFD_RULES can change or add to.\n\n"
            "JSON also has split, efficiency, findings, not_measured and hotspots.\n\n"
            "Examples:\n"
            "  perfq\n"
            "  perfq --job 1234 --format json\n",
    .options = OPTIONS_OF_RUN | OPTIONS_OF_ROWS,
    .print = print,
};
