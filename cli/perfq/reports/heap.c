#include "cli/perfq/headline.h"
#include "cli/perfq/listing.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/report.h"
#include "sql/reports/report_sql.h"
#include "support/suggest.h"

static const struct column site_columns[] = {
    {"site", "Allocated by", COLUMN_TEXT, IN_ALL},
    {"allocations", "Allocations", COLUMN_COUNT, IN_ALL},
    {"bytes", "Bytes", COLUMN_BYTES, IN_ALL},
    {"peak_bytes", "At the peak", COLUMN_BYTES, IN_ALL},
    {"percent", "Share", COLUMN_PERCENT, IN_TABLE | SPARE},
    {"leaked_bytes", "Leaked", COLUMN_BYTES, IN_ALL},
    {"leaked_blocks", "Leaked blocks", COLUMN_COUNT, IN_DATA},
    {"ranks", "Ranks", COLUMN_COUNT, IN_ALL | SPARE},
    {"calls", "With", COLUMN_TEXT, IN_DATA},
    {"avg_bytes", "Typical", COLUMN_BYTES, 0},
};

static const struct column rank_columns[] = {
    {"rank", "Rank", COLUMN_ID, IN_ALL},
    {"allocations", "Allocations", COLUMN_COUNT, IN_ALL},
    {"bytes", "Bytes", COLUMN_BYTES, IN_ALL},
    {"peak_bytes", "High-water mark", COLUMN_BYTES, IN_ALL},
    {"leaked_bytes", "Leaked", COLUMN_BYTES, IN_ALL},
    {"leaked_blocks", "Leaked blocks", COLUMN_COUNT, IN_ALL | SPARE},
    {"max_rss_bytes", "Resident", COLUMN_BYTES, IN_ALL | SPARE},
};

static const struct listing sites = {
    .sql = sql_reports_heap,
    .columns = COLUMNS(site_columns),
    .legend = "Sums over the ranks. At the peak: live when the rank's heap was at its largest. "
              "Leaked: still live at exit. For the heap over time, see: perfq series --metric heap",
    .table_rows = 25,
};

static const struct listing ranks = {
    .sql = sql_reports_heap_by_rank,
    .columns = COLUMNS(rank_columns),
    .outliers = {"peak_bytes", "ranks", "heap", NULL},
    .legend = "Resident is the most memory that the rank had, on the heap or not.",
};

/* The columns of heap-marks.sql. */
enum {
    RANKS,
    AVERAGE,
    LARGEST,
    LARGEST_RANK,
    UNFINISHED,
};

static void print_marks(sqlite3_stmt *marks)
{
    const char *largest = SPELL(cell_from_row(marks, LARGEST), COLUMN_BYTES);
    if (sqlite3_column_int64(marks, RANKS) == 1)
        output_line(STYLE_PLAIN, "High-water mark: %s", largest);
    else
        output_line(STYLE_PLAIN,
                    "High-water mark: %s on average, and %s at most, on rank %d (see: --by rank)",
                    SPELL(cell_from_row(marks, AVERAGE), COLUMN_BYTES), largest,
                    sqlite3_column_int(marks, LARGEST_RANK));
    putchar('\n');
}

static int print(struct request *request)
{
    const char *by = request->options.by;
    if (by &&
        suggest_or_find(&request->error, "--by value", by, (const char *[]){"rank", NULL}) < 0)
        return request_misused(request);
    AUTO_LISTER struct lister lister = {0};
    if (lister_init(&lister, request, by ? &ranks : &sites) < 0)
        return -1;
    AUTO_STATEMENT sqlite3_stmt *marks = request_row(request, sql_reports_heap_marks);
    AUTO_WALK struct walk *rows = marks ? lister_walk(&lister) : NULL;
    if (!rows)
        return -1;
    bool is_recorded = sqlite3_column_int64(marks, RANKS) > 0;
    if (!is_recorded && request_need_detail(request) < 0)
        return -1;
    if (!is_recorded)
        return error_set(&request->error, "the heap was not recorded in this run; to record it, "
                                          "run: perfd-wrap -g heap PROGRAM");
    if (sqlite3_column_bytes(marks, UNFINISHED))
        texts_add(&request->warnings,
                  "for ranks that have not exited (%s), \"leaked\" is what was live when they were "
                  "last seen, and need not be a leak",
                  sqlite3_column_text(marks, UNFINISHED));
    if (request->options.format == FORMAT_TABLE) {
        headline_print(request);
        if (!by)
            print_marks(marks);
    }
    if (lister_add_walk(&lister, rows) < 0)
        return -1;
    lister_finish(&lister, NULL);
    return 0;
}

const struct report report_heap = {
    .name = "heap",
    .purpose = "Memory by the line that allocated it: in all, at the peak, and leaked",
    .help = "It needs a run under perfd-wrap -g heap. A site is the program's own function, not\n"
            "operator new, std::vector or strdup. PERFD_HEAP_SKIP, set for the run, names further\n"
            "functions to look past.\n\n"
            "  --by rank         Each rank's totals and high-water mark\n\n"
            "Examples:\n"
            "  perfq heap --sort leaked_bytes\n"
            "  perfq heap --sort allocations --rank 0\n",
    .options = OPTIONS_OF_RUN | OPTIONS_OF_ROWS | OPTION_BY,
    .print = print,
};
