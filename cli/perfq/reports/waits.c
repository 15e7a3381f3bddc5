#include <sys/param.h>

#include "cli/perfq/headline.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/report.h"
#include "cli/perfq/sorter.h"
#include "cli/perfq/waits/waits.h"
#include "support/suggest.h"

static const char *const kinds[] = {
    [WAIT_LATE_SENDER] = "late_sender",
    [WAIT_COLLECTIVE] = "collective",
    [WAIT_LATE_RECEIVER] = "late_receiver",
    NULL,
};

enum grouping {
    BY_PAIR,
    BY_SITE,
    BY_CAUSE,
    BY_RANK,
};

static const char *const groupings[] = {
    [BY_PAIR] = "pair", [BY_SITE] = "site", [BY_CAUSE] = "cause", [BY_RANK] = "rank", NULL};

/* What a row is a sum over is missing. */
static const struct column columns[] = {
    {"kind", "Kind", COLUMN_TEXT, IN_ALL},
    {"name", "Waited in", COLUMN_TEXT, IN_ALL | IF_ANY},
    {"rank", "Rank", COLUMN_ID, IN_ALL | IF_ANY},
    {"caused_by", "For", COLUMN_ID, IN_ALL | IF_ANY},
    {"wait_s", "Wait (s)", COLUMN_SECONDS, IN_ALL},
    {"waits", "Times", COLUMN_COUNT, IN_ALL | SPARE},
    {"cause_name", "Late call", COLUMN_TEXT, IN_ALL | IF_ANY | SPARE},
    {"cause_site", "Late call at", COLUMN_TEXT, IN_ALL | IF_ANY},
    {"site", "Waited at", COLUMN_TEXT, IN_ALL | IF_ANY | SPARE},
    {"max_wait_s", "Longest", COLUMN_DURATION, IN_ALL | SPARE},
};

static const struct listing listing = {
    .columns = COLUMNS(columns),
    .legend = "A wait lasts until the rank under For enters its late call. Look at what that rank "
              "does before the call. For sums over ranks, see --by site and --by cause.",
    .table_rows = 20,
};

struct tally {
    const struct request *request;
    struct window window;
    int kind, grouping; /* the first is -1 for all */
    struct ledger ledger;
    int64_t by_kind_ns[WAIT_KINDS];
};

static int read_choices(struct tally *tally, struct request *request)
{
    const struct options *options = &request->options;
    struct error *error = &request->error;
    tally->kind = options->kind ? suggest_or_find(error, "--kind value", options->kind, kinds) : -1;
    if (options->kind && tally->kind < 0)
        return request_misused(request);
    tally->grouping =
        options->by ? suggest_or_find(error, "--by value", options->by, groupings) : 0;
    if (tally->grouping < 0)
        return request_misused(request);
    return window_read(&tally->window, request, options->to);
}

static void take(const struct wait *wait, void *context)
{
    struct tally *tally = context;
    struct wait_key key = wait->key;
    int64_t ns =
        MIN(wait->until_ns, tally->window.until_ns) - MAX(wait->from_ns, tally->window.from_ns);
    if (ns <= 0 || (tally->kind >= 0 && tally->kind != (int)key.kind) ||
        !request_selects(tally->request, key.rank))
        return;
    if (tally->grouping == BY_SITE || tally->grouping == BY_CAUSE)
        key.rank = WAIT_ANY;
    if (tally->grouping == BY_SITE || tally->grouping == BY_RANK)
        key.cause_rank = WAIT_ANY;
    if (tally->grouping == BY_CAUSE || tally->grouping == BY_RANK)
        key.routine = WAIT_ANY;
    if (tally->grouping == BY_RANK)
        key.cause_routine = WAIT_ANY;
    ledger_add(&tally->ledger, key, ns);
    tally->by_kind_ns[key.kind] += ns;
}

static void warn(struct request *request, struct waits_outcome outcome, const struct ledger *ledger)
{
    if (outcome.gaps)
        texts_add(&request->warnings, "the trace has %s gap%s, whose waits are not counted",
                  SPELL(cell_integer((int64_t)outcome.gaps), COLUMN_COUNT),
                  plural((int64_t)outcome.gaps));
    if (outcome.forgotten)
        texts_add(&request->warnings,
                  "%s messages stayed open for too long to tell whether their receivers were late",
                  SPELL(cell_integer((int64_t)outcome.forgotten), COLUMN_COUNT));
    if (ledger->folded)
        texts_add(&request->notes,
                  "%s waits are summed over the ranks that caused them, for want of room; --rank "
                  "or --by cause shows those",
                  SPELL(cell_integer(ledger->folded), COLUMN_COUNT));
}

static struct cell seconds(int64_t ns)
{
    return cell_real((double)ns / 1e9);
}

static void print_totals(const struct tally *tally)
{
    static const char *const phrases[] = {
        [WAIT_LATE_SENDER] = "for late senders",
        [WAIT_COLLECTIVE] = "at collectives",
        [WAIT_LATE_RECEIVER] = "for late receivers",
    };
    AUTO_TEXTS struct texts parts = {0};
    for (int kind = 0; kind < WAIT_KINDS; kind++) {
        if (tally->kind < 0 || tally->kind == kind)
            texts_add(&parts, "%s s %s", SPELL(seconds(tally->by_kind_ns[kind]), COLUMN_SECONDS),
                      phrases[kind]);
    }
    AUTO_FREE char *text = texts_join(&parts, ", ", WAIT_KINDS);
    output_line(STYLE_PLAIN, "Summed over ranks: %s", text);
    putchar('\n');
}

static struct cell rank_cell(int rank)
{
    return rank == WAIT_ANY ? cell_missing() : cell_integer(rank);
}

static bool add_row(struct sorter *sorter, const struct trace_routine *routines,
                    const struct wait_row *row)
{
    static const struct trace_routine any = {0};
    const struct wait_key *key = &row->key;
    const struct trace_routine *call = key->routine == WAIT_ANY ? &any : &routines[key->routine];
    const struct trace_routine *cause =
        key->cause_routine == WAIT_ANY ? &any : &routines[key->cause_routine];
    struct cell cells[LENGTH(columns)] = {
        cell_text(kinds[key->kind]), cell_text(call->name),  rank_cell(key->rank),
        rank_cell(key->cause_rank),  seconds(row->total_ns), cell_integer(row->count),
        cell_text(cause->name),      cell_text(cause->site), cell_text(call->site),
        seconds(row->longest_ns),
    };
    return sorter_add(sorter, cells);
}

static int print(struct request *request)
{
    struct tally tally = {.request = request};
    AUTO_SORTER struct sorter sorter = {0};
    AUTO_TRACED_RUN struct traced_run run = {0};
    if (read_choices(&tally, request) < 0 || sorter_init(&sorter, request, &listing) < 0 ||
        traced_run_open(&run, request) < 0)
        return -1;
    struct waits_outcome outcome = waits_find(&run, (struct wait_taker){take, &tally});
    CLEANUP(ledger_clear) struct ledger ledger = tally.ledger;
    traced_run_review(&run, request);
    warn(request, outcome, &ledger);
    ledger_sort(&ledger);

    const char *none = outcome.has_traffic ? "No rank was seen to wait for another."
                                           : "The trace has no messages and no collectives.";
    if (request->options.format == FORMAT_TABLE) {
        headline_print(request);
        if (ledger.rows.count == 0) {
            output_line(STYLE_PLAIN, "%s", none);
            return 0;
        }
        print_totals(&tally);
    } else if (ledger.rows.count == 0) {
        texts_add_once(&request->notes, none);
    }
    for (size_t i = 0; i < ledger.rows.count;) {
        if (!add_row(&sorter, run.contents->routines, &ledger.rows.items[i++]))
            break;
    }
    return sorter_finish(&sorter);
}

const struct report report_waits = {
    .name = "waits",
    .purpose = "Who waited for whom, and the late call that caused it",
    .help = "It needs a run with perfd-wrap --trace. A receive waits for a late sender, a\n"
            "send for a late receiver, and a collective for the last rank to enter it.\n"
            "--rank chooses the ranks that wait.\n\n"
            "  --kind KIND       Only late_sender, late_receiver or collective\n"
            "  --by site         Sums over ranks, for each pair of call sites\n"
            "  --by cause        What each rank's late calls cost the others\n"
            "  --by rank         Each rank's sum of each kind\n"
            "  --from TIME       A window, such as --from 0.5 --until 2min\n"
            "  --until TIME      (or --to)\n\n"
            "Examples:\n"
            "  perfq waits --by cause\n"
            "  perfq waits --kind late_sender --rank 0\n",
    .options = OPTIONS_OF_RUN | OPTIONS_OF_ROWS | OPTION_KIND | OPTION_BY | OPTIONS_OF_WINDOW,
    .print = print,
};
