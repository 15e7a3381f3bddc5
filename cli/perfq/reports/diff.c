#include <math.h>
#include <string.h>

#include "cli/perfq/headline.h"
#include "cli/perfq/listing.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/report.h"
#include "sql/read/node.h"
#include "sql/reports/report_sql.h"
#include "support/text.h"

static const struct column columns[] = {
    {"name", "Routine", COLUMN_TEXT, IN_ALL},
    {"kind", "Kind", COLUMN_TEXT, IN_TABLE | IF_ANY | SPARE},
    {"a_s", "A (s)", COLUMN_SECONDS, IN_ALL},
    {"b_s", "B (s)", COLUMN_SECONDS, IN_ALL},
    {"delta_s", "B - A (s)", COLUMN_SECONDS, IN_ALL},
    {"delta_percent", "of A", COLUMN_PERCENT, IN_ALL},
    {"a_calls", "Calls in A", COLUMN_COUNT, IN_ALL | SPARE},
    {"b_calls", "in B", COLUMN_COUNT, IN_ALL | SPARE},
    {"group", "Group", COLUMN_TEXT, IN_DATA},
    ESTIMATED_COLUMN,
};

/* The earlier run has a request of its own, which borrows the options. */
static void clear_borrower(struct request *request)
{
    request->options = (struct options){0};
    request_clear(request);
}

static int read_limit(struct request *request, double *percent)
{
    const char *text = request->options.fail_above;
    size_t length = text ? strlen(text) : 0;
    AUTO_FREE char *number =
        must_format("%.*s", (int)(length - (length && text[length - 1] == '%')), text ? text : "");
    *percent = INFINITY;
    if (!text || text_to_decimal(number, percent))
        return 0;
    error_set(&request->error, "--fail-above takes a percentage, such as 5%%, not '%s'", text);
    return request_misused(request);
}

static void pass_on_words(struct request *request, const struct request *a)
{
    texts_merge(&request->notes, &a->notes);
    for (size_t i = 0; i < a->warnings.count; i++)
        texts_add(&request->warnings, "in A, %s", a->warnings.items[i]);
}

/* As further rows for a VALUES. */
static char *pack_rows(struct request *request, struct request *a)
{
    AUTO_FREE char *sql = must_format(
        "SELECT group_concat(printf(', (%%Q, %%Q, %%Q, %%s, %%s, %%s, %%s)', key, name, \"group\","
        " quote(calls), quote(estimated), quote(time_s), quote(samples)), '') FROM (%s)",
        sql_reports_diff_side);
    AUTO_STATEMENT sqlite3_stmt *row = request_row(a, sql);
    if (row)
        return must_strdup(row_text(row, 0));
    pass_on_words(request, a);
    request->error = a->error;
    request->misused = a->misused;
    return NULL;
}

/* Any run that is cut short or incomplete would pass for a fast one. */
static const char *why_not_comparable(const struct request *side)
{
    if (strcmp(run_state(side->run), "exited") != 0)
        return run_is_running(side->run) ? "is still running" : "did not end by itself";
    return side->run->ranks_reported < side->run->ranks_expected ? "lacks some ranks" : NULL;
}

static double change_percent(const struct run *a, const struct run *b)
{
    return a->elapsed_s > 0 && b->elapsed_s >= 0 ? 100 * (b->elapsed_s / a->elapsed_s - 1) : NAN;
}

static void judge(struct request *request, const struct request *a, double limit)
{
    double percent = change_percent(a->run, request->run);
    const char *fault = why_not_comparable(request);
    if (fault)
        error_set(&request->error, "B %s, so it cannot pass --fail-above", fault);
    else if ((fault = why_not_comparable(a)))
        error_set(&request->error, "A %s, so B cannot pass --fail-above", fault);
    else
        error_set(&request->error, "B took %.1f%% longer than A, which is above %g%%", percent,
                  limit);
    request->is_over_limit = fault || !(percent <= limit);
}

static void print_headlines(const struct request *a, const struct request *b)
{
    fputs("A: ", stdout);
    headline_print(a);
    fputs("B: ", stdout);
    headline_print(b);
    double percent = change_percent(a->run, b->run);
    if (isnan(percent))
        return;
    output_line(STYLE_BOLD, "B took %.3f s %s than A (%+.1f%%).",
                fabs(b->run->elapsed_s - a->run->elapsed_s), percent < 0 ? "less" : "more",
                percent);
    if (a->run->ranks_expected != b->run->ranks_expected && b->run->elapsed_s > 0) {
        double speed = a->run->elapsed_s / b->run->elapsed_s;
        double ranks = (double)b->run->ranks_expected / (double)a->run->ranks_expected;
        output_line(STYLE_PLAIN,
                    "With %.3g times the ranks it is %.3g times as fast: %.0f%% of ideal, if the "
                    "work is the same.",
                    ranks, speed, 100 * speed / ranks);
    }
    putchar('\n');
}

static json_t *json_of_totals(const struct request *a, const struct request *b)
{
    json_auto_t *about_a = headline_json(a);
    return json_pack("{s:O, s:{s:f, s:f, s:o?}}", "a", json_object_get(about_a, "run"), "elapsed",
                     "a_s", a->run->elapsed_s, "b_s", b->run->elapsed_s, "delta_percent",
                     json_real(change_percent(a->run, b->run)));
}

static int print(struct request *request)
{
    double limit;
    struct options *options = &request->options;
    if (options_refuse(options, OPTION_JOB, "diff, which names its jobs", &request->error) < 0)
        return request_misused(request);
    if (read_limit(request, &limit) < 0)
        return -1;
    CLEANUP(clear_borrower) struct request a = {.options = *options};
    a.options.job = options->operand;
    options->job = options->second_operand;
    AUTO_FREE char *packed = pack_rows(request, &a);
    if (!packed)
        return -1;

    int sampled = options->given & OPTION_SAMPLED ? 2 : options->format == FORMAT_TABLE;
    AUTO_FREE char *sql = must_format("WITH b AS (%s), a AS (VALUES (NULL, 0, 0, 0, 0, 0, 0)%s), "
                                      "asked (sampled) AS (VALUES (%d))\n%s",
                                      sql_reports_diff_side, packed, sampled, sql_reports_diff);
    const struct listing listing = {
        .sql = sql,
        .columns = COLUMNS(columns),
        .legend = "Exclusive time on the average rank; calls over all ranks.",
        .table_rows = 20,
    };
    AUTO_LISTER struct lister lister = {0};
    if (lister_init(&lister, request, &listing) < 0)
        return -1;
    AUTO_STATEMENT sqlite3_stmt *rows = request_query(request, lister.sql);
    if (!rows)
        return -1;
    pass_on_words(request, &a);
    if (options->format == FORMAT_TABLE)
        print_headlines(&a, request);
    if (lister_add_rows(&lister, rows) < 0)
        return -1;
    json_auto_t *totals = json_of_totals(&a, request);
    lister_finish(&lister, totals);
    if (options->fail_above)
        judge(request, &a, limit);
    return 0;
}

const struct report report_diff = {
    .name = "diff",
    .operand = "A [B]",
    .purpose = "What changed from one run to another, largest first",
    .help = "A and B are named as for --job, and B has the same default. They may differ in\n"
            "their number of ranks.\n\n"
            "  --fail-above N%   Exit with 3 if B's wall time is more than N% above A's\n"
            "  --sampled         All sampled functions outside MPI, in CSV and JSON too\n\n"
            "Examples:\n"
            "  perfq diff 1234 1240\n"
            "  perfq diff 1234.1 1234.2 --sort delta_percent\n"
            "  perfq diff baseline --fail-above 5%\n",
    .options =
        OPTIONS_OF_ENGINE | OPTION_RANK | OPTIONS_OF_ROWS | OPTION_SAMPLED | OPTION_FAIL_ABOVE,
    .print = print,
};
