#include <string.h>

#include "cli/perfq/headline.h"
#include "cli/perfq/listing.h"
#include "cli/perfq/matrix/matrix.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/report.h"
#include "sql/reports/report_sql.h"
#include "support/suggest.h"

/* Beyond this, nobody reads a grid that they did not ask for, however wide the page. */
#define MOST_RANKS_UNASKED 32
#define MOST_TABLE_CELLS (1 << 20) /* a table is held in memory */

/* The columns of commmatrix-total.sql. */
enum {
    MESSAGES,
    BYTES,
    SHORTEST,
    LONGEST,
    AVERAGE,
    OFF_NODE_BYTES_PERCENT, /* from here, of commmatrix-node-total.sql */
    OFF_NODE_MESSAGES_PERCENT,
    UNPLACED_MESSAGES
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

static const struct column node_pair_columns[] = {
    {"src", "From", COLUMN_TEXT, IN_ALL},
    {"dst", "To", COLUMN_TEXT, IN_ALL},
    {"messages", "Messages", COLUMN_COUNT, IN_ALL},
    {"bytes", "Bytes", COLUMN_BYTES, IN_ALL},
    {"min_bytes", "Shortest", COLUMN_BYTES, IN_ALL | SPARE},
    {"max_bytes", "Longest", COLUMN_BYTES, IN_ALL | SPARE},
    {"avg_bytes", "Average", COLUMN_BYTES, IN_ALL | SPARE},
    {"off_node", "Off node", COLUMN_FLAG, IN_DATA},
    {"off_node_percent", "Sender's off node", COLUMN_PERCENT, IN_DATA},
};

static const struct column node_columns[] = {
    {"src", "Node", COLUMN_TEXT, IN_ALL},
    {"ranks", "Ranks", COLUMN_TEXT, IN_ALL | SPARE},
    {"peers", "To nodes", COLUMN_COUNT, IN_ALL | SPARE},
    {"messages", "Messages", COLUMN_COUNT, IN_ALL},
    {"bytes", "Bytes", COLUMN_BYTES, IN_ALL},
    {"off_node_bytes", "Off node", COLUMN_BYTES, IN_ALL},
    {"off_node_percent", "Share", COLUMN_PERCENT, IN_ALL},
};

static const struct listing ranks = {
    .sql = sql_reports_commmatrix_by_rank,
    .node_sql = sql_reports_commmatrix_by_rank_on_node,
    .promise = WALK_BY_RANK,
    .columns = COLUMNS(rank_columns),
    .outliers = {"bytes", "ranks", "bytes", NULL},
    .way_to_more = "perfq commmatrix --by rank --limit all",
    .needs_mpi = true,
};

static const struct listing node_pairs = {
    .sql = sql_reports_commmatrix_node_pairs,
    .columns = COLUMNS(node_pair_columns),
    .outliers = {"bytes", "pairs of nodes", "bytes", NULL},
    .needs_mpi = true,
};

static const struct listing nodes = {
    .sql = sql_reports_commmatrix_by_node,
    .columns = COLUMNS(node_columns),
    .outliers = {"off_node_bytes", "nodes", "bytes for other nodes", NULL},
    .needs_mpi = true,
};

/* A node's receivers have pairs from all senders, so those do not come in order. */
static struct listing pairs_of(const struct request *request)
{
    bool is_sent = strcmp(request->side, "send") == 0;
    return (struct listing){
        .sql = sql_reports_commmatrix,
        .node_sql = is_sent ? sql_reports_commmatrix_p2p_on_node : sql_reports_commmatrix_on_node,
        .promise = strcmp(request->side, "recv") == 0 ? WALK_MERGED : WALK_BY_RANK,
        .columns = COLUMNS(pair_columns),
        .outliers = {"bytes", "pairs", "bytes", NULL},
        .needs_mpi = true,
    };
}

static const char *const metric_words[] = {"bytes", "messages", NULL};
static const struct metric metrics[] = {
    {"bytes", "Bytes", COLUMN_BYTES, 3},
    {"messages", "Messages", COLUMN_COUNT, 2},
};

#define NO_MESSAGES                                                                                \
    "No point-to-point messages were seen. For collectives, see: perfq mpi; for one-sided calls: " \
    "--kind rma or shmem"

/* What is said of each side of the view `peers`. */
static const struct traffic {
    const char *side, *verb, *if_none;
} traffics[] = {
    {"send", "sent", NO_MESSAGES},
    {"recv", "received", NO_MESSAGES},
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

static bool has_messages(sqlite3_stmt *total)
{
    return wide_column(total, MESSAGES) > 0;
}

static void print_total(const struct request *request, sqlite3_stmt *total)
{
    wide_int messages = wide_column(total, MESSAGES);
    putchar('\n');
    output_line(STYLE_PLAIN, "In all: %s message%s %s, with %s",
                SPELL(cell_wide(&messages), COLUMN_COUNT), messages == 1 ? "" : "s", verb(request),
                SPELL(cell_from_row(total, BYTES), COLUMN_BYTES));
    output_line(STYLE_PLAIN, "Lengths: shortest %s, longest %s, average %s",
                SPELL(cell_from_row(total, SHORTEST), COLUMN_BYTES),
                SPELL(cell_from_row(total, LONGEST), COLUMN_BYTES),
                SPELL(cell_from_row(total, AVERAGE), COLUMN_BYTES));
}

/* Without messages a table has no heading, but a sentence. */
static int print_rows(struct request *request, struct listing listing, json_t *more)
{
    if (request->options.format == FORMAT_TABLE)
        listing.if_empty = traffic_of(request)->if_none;
    return listing_report_with(request, &listing, more);
}

static int print_list(struct request *request, const struct listing *listing)
{
    if (print_rows(request, *listing, NULL) < 0)
        return -1;
    if (request->options.format != FORMAT_TABLE || !request->status.has_mpi)
        return 0;
    AUTO_STATEMENT sqlite3_stmt *total = request_row(request, sql_reports_commmatrix_total);
    if (!total)
        return -1;
    if (!has_messages(total))
        return 0;
    if (!request->options.by && !(request->options.given & OPTIONS_OF_ROWS)) {
        putchar('\n');
        if (listing_aside(request, &ranks, NULL) < 0)
            return -1;
    }
    print_total(request, total);
    return 0;
}

static void print_off_node(sqlite3_stmt *total)
{
    if (sqlite3_column_type(total, OFF_NODE_MESSAGES_PERCENT) != SQLITE_NULL)
        output_line(STYLE_PLAIN, "Off node: %s of the bytes, and %s of the messages",
                    SPELL(cell_from_row(total, OFF_NODE_BYTES_PERCENT), COLUMN_PERCENT),
                    SPELL(cell_from_row(total, OFF_NODE_MESSAGES_PERCENT), COLUMN_PERCENT));
}

static json_t *percent_json(sqlite3_stmt *total, int column)
{
    return json_from_measure(row_real(total, column));
}

static int print_nodes(struct request *request)
{
    const struct options *options = &request->options;
    bool is_table = options->format == FORMAT_TABLE;
    const struct listing *listing =
        is_table && !(options->given & OPTION_PAIRS) ? &nodes : &node_pairs;
    AUTO_LISTER struct lister usage = {0};
    AUTO_STATEMENT sqlite3_stmt *total =
        lister_init(&usage, request, listing) < 0
            ? NULL
            : request_row(request, sql_reports_commmatrix_node_total);
    if (!total)
        return -1;
    if (sqlite3_column_type(total, UNPLACED_MESSAGES) != SQLITE_NULL)
        texts_add(&request->warnings,
                  "the shares leave out the messages (%s) of peers whose node is not known",
                  SPELL(cell_from_row(total, UNPLACED_MESSAGES), COLUMN_COUNT));
    json_auto_t *more = json_pack("{s:{s:o, s:o}}", "off_node", "bytes_percent",
                                  percent_json(total, OFF_NODE_BYTES_PERCENT), "messages_percent",
                                  percent_json(total, OFF_NODE_MESSAGES_PERCENT));
    if (print_rows(request, *listing, more) < 0)
        return -1;
    if (is_table && request->status.has_mpi && has_messages(total)) {
        print_total(request, total);
        print_off_node(total);
    }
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
    struct listing heaviest = pairs_of(request);
    heaviest.promise = WALK_WHOLE_RANKS;
    heaviest.table_rows = 10;
    heaviest.way_to_more = "perfq commmatrix --pairs";
    return listing_aside(request, &heaviest, metric->name);
}

static bool grid_might_fit(const struct request *request)
{
    size_t size = (size_t)request->status.ranks_expected;
    if (output_width() != SIZE_MAX)
        return size <= output_width() / strlen("  0");
    return size <= MOST_RANKS_UNASKED ||
           (request->options.given & OPTION_GRID && grid_cells(request) <= MOST_TABLE_CELLS);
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
    headline_print(request);
    if (listing_lacks_mpi(request))
        return 0;
    if (!has_messages(total)) {
        output_line(STYLE_PLAIN, "%s",
                    request_lacks_detail(request) ? NO_DETAIL : traffic_of(request)->if_none);
        return 0;
    }
    if (print_grids(request, metric, request->options.metric ? NULL : &metrics[1]) < 0)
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
    json_auto_t *beside = headline_json(request);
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
    static const char *const by_words[] = {"rank", "node", NULL};
    const uint64_t of_lists = OPTION_PAIRS | OPTION_BY | OPTIONS_OF_ROWS;
    const struct options *options = &request->options;
    struct error *error = &request->error;

    bool grid_asked = options->given & (OPTION_GRID | OPTION_METRIC);
    int metric =
        options->metric ? suggest_or_find(error, "metric", options->metric, metric_words) : 0;
    bool by_node = options->by && strcmp(options->by, "node") == 0;
    if (metric < 0 || choose_side(request) < 0 ||
        (options->by && suggest_or_find(error, "--by value", options->by, by_words) < 0) ||
        (options->by && !by_node &&
         options_refuse(options, OPTION_PAIRS, "--by rank", error) < 0) ||
        (grid_asked && options_refuse(options, of_lists, "the grid", error) < 0))
        return request_misused(request);

    if (options->format == FORMAT_TABLE && !(options->given & of_lists))
        return print_picture(request, &metrics[metric]);
    if (grid_asked)
        return print_grid_as_data(request, &metrics[metric]);
    if (by_node)
        return print_nodes(request);
    const struct listing pairs = pairs_of(request);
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
            "  --by rank         The same for each rank, over all of its peers\n"
            "  --by node         What each node sends, and the share that leaves it. CSV,\n"
            "                    JSON and --pairs have each pair of nodes\n\n"
            "Examples:\n"
            "  perfq commmatrix --pairs --rank 0\n"
            "  perfq commmatrix --by node\n"
            "  perfq commmatrix --sort bytes --limit 10\n"
            "  perfq commmatrix --grid --metric messages --format csv\n",
    .options = OPTIONS_OF_ENGINE | OPTIONS_OF_RUN | OPTIONS_OF_ROWS | OPTION_SIDE | OPTION_KIND |
               OPTION_GRID | OPTION_PAIRS | OPTION_METRIC | OPTION_BY,
    .print = print,
};
