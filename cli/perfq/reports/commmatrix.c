#include <string.h>

#include "cli/perfq/listing.h"
#include "cli/perfq/matrix.h"
#include "cli/perfq/output.h"
#include "cli/perfq/report.h"
#include "cli/perfq/suggest.h"
#include "sql/read/report_sql.h"

/* Beyond this, nobody reads a grid that they did not ask for, however wide the page. */
#define MOST_RANKS_UNASKED 32

/* The columns of commmatrix-total.sql. */
enum {
    MESSAGES,
    BYTES,
    SHORTEST,
    LONGEST,
    AVERAGE
};

static const struct column pair_columns[] = {
    {"src", "From", COLUMN_ID, IN_ALL},
    {"dst", "To", COLUMN_ID, IN_ALL},
    {"messages", "Messages", COLUMN_COUNT, IN_ALL},
    {"bytes", "Bytes", COLUMN_BYTES, IN_ALL},
    {"min_bytes", "Shortest", COLUMN_BYTES, IN_ALL},
    {"max_bytes", "Longest", COLUMN_BYTES, IN_ALL},
    {"avg_bytes", "Average", COLUMN_BYTES, IN_ALL},
};

static const struct column rank_columns[] = {
    {"rank", "Rank", COLUMN_ID, IN_ALL},
    {"peers", "Peers", COLUMN_COUNT, IN_ALL},
    {"messages", "Messages", COLUMN_COUNT, IN_ALL},
    {"bytes", "Bytes", COLUMN_BYTES, IN_ALL},
    {"min_bytes", "Shortest", COLUMN_BYTES, IN_ALL},
    {"max_bytes", "Longest", COLUMN_BYTES, IN_ALL},
    {"avg_bytes", "Average", COLUMN_BYTES, IN_ALL},
};

static const struct listing pairs = {
    .sql = sql_reports_commmatrix,
    .columns = COLUMNS(pair_columns),
    .needs_mpi = true,
};

static const struct listing heaviest_pairs = {
    .sql = sql_reports_commmatrix,
    .columns = COLUMNS(pair_columns),
    .table_rows = 10,
    .way_to_more = "perfq commmatrix --pairs",
};

static const struct listing ranks = {
    .sql = sql_reports_commmatrix_by_rank,
    .columns = COLUMNS(rank_columns),
    .way_to_more = "perfq commmatrix --by rank",
    .needs_mpi = true,
};

static const char *const metric_words[] = {"bytes", "messages", NULL};
static const struct metric metrics[] = {
    {"bytes", "Bytes", COLUMN_BYTES, 3},
    {"messages", "Messages", COLUMN_COUNT, 2},
};

/* What is said of each side of the view `peers`. */
static const struct traffic {
    const char *side, *verb, *if_none;
} traffics[] = {
    {"send", "sent", NULL},
    {"recv", "received", NULL},
    {"rma", "put, got or updated by MPI", "No one-sided calls of MPI were seen."},
    {"shmem", "put, got or updated by OpenSHMEM",
     "No OpenSHMEM traffic was seen (see: perfd-wrap -g shmem)."},
};

static const struct traffic *traffic_of(const struct request *request)
{
    const struct traffic *traffic = traffics;
    while (strcmp(traffic->side, request->side) != 0)
        traffic++;
    return traffic;
}

static const char *verb(const struct request *request)
{
    return traffic_of(request)->verb;
}

static void print_total(const struct request *request, sqlite3_stmt *total)
{
    int64_t messages = sqlite3_column_int64(total, MESSAGES);
    if (messages == 0) {
        const char *own = traffic_of(request)->if_none;
        output_line(STYLE_PLAIN, "%s",
                    own ? own
                        : "No point-to-point messages were seen. For collectives, see: perfq mpi; "
                          "for one-sided calls: --kind rma or shmem");
        return;
    }
    putchar('\n');
    output_line(STYLE_PLAIN, "In all: %s message%s %s, with %s",
                SPELL(cell_integer(messages), COLUMN_COUNT), plural(messages), verb(request),
                SPELL(cell_from_row(total, BYTES), COLUMN_BYTES));
    output_line(STYLE_PLAIN, "Lengths: shortest %s, longest %s, average %s",
                SPELL(cell_from_row(total, SHORTEST), COLUMN_BYTES),
                SPELL(cell_from_row(total, LONGEST), COLUMN_BYTES),
                SPELL(cell_from_row(total, AVERAGE), COLUMN_BYTES));
}

static int print_list(struct request *request, const struct listing *listing)
{
    if (listing_report(request, listing) < 0)
        return -1;
    if (request->options.format != FORMAT_TABLE || !request->status.has_mpi)
        return 0;
    if (listing == &pairs && !(request->options.given & OPTIONS_OF_ROWS)) {
        putchar('\n');
        if (listing_aside(request, &ranks, NULL) < 0)
            return -1;
    }
    AUTO_STATEMENT sqlite3_stmt *total = request_row(request, sql_reports_commmatrix_total);
    if (!total)
        return -1;
    print_total(request, total);
    return 0;
}

static void print_title(const struct request *request, const struct metric *metric)
{
    output_line(STYLE_BOLD, "%s %s", metric->title, verb(request));
}

static int print_map(struct request *request, const struct metric *metric)
{
    print_title(request, metric);
    if (map_print(request, metric) < 0)
        return -1;
    output_line(STYLE_DIM, "The grid is too wide to show (see: --grid --format csv).");
    putchar('\n');
    output_line(STYLE_BOLD, "Heaviest pairs");
    return listing_aside(request, &heaviest_pairs, metric->name);
}

static bool grid_might_fit(const struct request *request)
{
    size_t size = (size_t)request->status.ranks_expected;
    if (output_width() != SIZE_MAX)
        return size <= output_width() / strlen("  0");
    return size <= MOST_RANKS_UNASKED || (request->options.given & OPTION_GRID);
}

/* The grid of `first`, and of `second` unless that is NULL; or else the map of `first`. */
static int print_grids(struct request *request, const struct metric *first,
                       const struct metric *second)
{
    if (!grid_might_fit(request))
        return print_map(request, first);
    AUTO_GRID struct grid *upper = grid_create(request, first);
    AUTO_GRID struct grid *lower = upper && second ? grid_create(request, second) : NULL;
    if (!upper || (second && !lower))
        return -1;
    if (!renderer_fits(grid_renderer(upper)) || (lower && !renderer_fits(grid_renderer(lower))))
        return print_map(request, first);
    print_title(request, first);
    renderer_finish(grid_renderer(upper), NULL);
    if (lower) {
        putchar('\n');
        print_title(request, second);
        renderer_finish(grid_renderer(lower), NULL);
    }
    return 0;
}

static int print_picture(struct request *request, const struct metric *metric)
{
    AUTO_STATEMENT sqlite3_stmt *total = request_row(request, sql_reports_commmatrix_total);
    if (!total)
        return -1;
    request_print_headline(request);
    if (listing_lacks_mpi(request))
        return 0;
    if (sqlite3_column_int64(total, MESSAGES) > 0 &&
        print_grids(request, metric, request->options.metric ? NULL : &metrics[1]) < 0)
        return -1;
    print_total(request, total);
    return 0;
}

static int print_grid_as_data(struct request *request, const struct metric *metric)
{
    AUTO_GRID struct grid *grid = grid_create(request, metric);
    if (!grid)
        return -1;
    listing_lacks_mpi(request);
    json_auto_t *beside = request_json(request);
    renderer_finish(grid_renderer(grid), beside);
    return 0;
}

static int choose_side(struct request *request)
{
    static const char *const sides[] = {"send", "recv", NULL}, *const kinds[] = {"p2p", "rma",
                                                                                 "shmem", NULL};
    const struct options *options = &request->options;
    int side = options->side ? suggest_or_find(&request->error, "side", options->side, sides) : 0;
    int kind = options->kind ? suggest_or_find(&request->error, "kind", options->kind, kinds) : 0;
    if (side < 0 || kind < 0)
        return -1;
    if (side > 0 && kind > 0)
        return error_set(
            &request->error,
            "--side recv does not apply to --kind %s: only the origin sees one-sided traffic",
            kinds[kind]);
    request->side = kind > 0 ? kinds[kind] : sides[side];
    return 0;
}

static int print(struct request *request)
{
    static const char *const by_words[] = {"rank", NULL};
    const uint64_t of_lists = OPTION_PAIRS | OPTION_BY | OPTIONS_OF_ROWS;
    const struct options *options = &request->options;
    struct error *error = &request->error;

    bool grid_asked = options->given & (OPTION_GRID | OPTION_METRIC);
    int metric =
        options->metric ? suggest_or_find(error, "metric", options->metric, metric_words) : 0;
    if (metric < 0 || choose_side(request) < 0 ||
        (options->by && suggest_or_find(error, "--by value", options->by, by_words) < 0) ||
        (options->by && options_refuse(options, OPTION_PAIRS, "--by rank", error) < 0) ||
        (grid_asked && options_refuse(options, of_lists, "the grid", error) < 0))
        return request_misused(request);

    if (options->format == FORMAT_TABLE && !(options->given & of_lists))
        return print_picture(request, &metrics[metric]);
    if (grid_asked)
        return print_grid_as_data(request, &metrics[metric]);
    return print_list(request, options->by ? &ranks : &pairs);
}

const struct report report_commmatrix = {
    .name = "commmatrix",
    .purpose = "Messages and bytes between each pair of ranks",
    .help = "A table is a grid, or a shaded map if that is too wide. CSV and JSON list the\n"
            "pairs that talked. --rank chooses senders, or receivers with --side recv.\n\n"
            "  --kind KIND       MPI's point-to-point messages (p2p, the default), its\n"
            "                    one-sided calls (rma), or OpenSHMEM's (shmem). Those are\n"
            "                    from origin to target, whichever way the data went\n"
            "  --side SIDE       As counted by the senders (send, the default) or by the\n"
            "                    receivers (recv)\n"
            "  --grid            Senders down and receivers across, with totals\n"
            "  --metric METRIC   A grid of bytes or of messages. Default: both in a table,\n"
            "                    bytes in CSV and JSON\n"
            "  --pairs           The pairs, with shortest, longest and average message\n"
            "  --by rank         The same for each rank, over all of its peers\n\n"
            "Examples:\n"
            "  perfq commmatrix --pairs --rank 0\n"
            "  perfq commmatrix --sort bytes --limit 10\n"
            "  perfq commmatrix --grid --metric messages --format csv\n",
    .options = OPTIONS_OF_RUN | OPTIONS_OF_ROWS | OPTION_SIDE | OPTION_KIND | OPTION_GRID |
               OPTION_PAIRS | OPTION_METRIC | OPTION_BY,
    .print = print,
};
