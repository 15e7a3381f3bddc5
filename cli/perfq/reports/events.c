#include <fnmatch.h>

#include "cli/perfq/counts/measures.h"
#include "cli/perfq/counts/offer.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/report.h"
#include "cli/perfq/sorter.h"
#include "support/counters/papi_loader.h"

static const char *const kind_words[] = {
    [ENTRY_EVENT] = "event", [ENTRY_METRIC] = "metric", [ENTRY_GROUP] = "group"};
static const char *const works_words[] = {
    [WORKS_NOT] = "no", [WORKS_PARTLY] = "partly", [WORKS_FULLY] = "yes"};

static const struct column columns[] = {
    {"name", "Name", COLUMN_TEXT, IN_ALL},
    {"kind", "Kind", COLUMN_TEXT, IN_ALL | SECTIONS},
    {"number", "No.", COLUMN_ID, IN_ALL | IF_ANY},
    {"available", "Available", COLUMN_FLAG, IN_DATA},
    {"works", "Works", COLUMN_TEXT, IN_ALL},
    {"source", "Source", COLUMN_TEXT, IN_DATA},
    {"note", "Note", COLUMN_TEXT, IN_DATA},
    {"definition", "Definition", COLUMN_TEXT, IN_DATA},
    {"meaning", "Meaning", COLUMN_TEXT, IN_ALL},
};

static const struct listing listing = {.columns = COLUMNS(columns), .table_rows = INT64_MAX};

struct shelf {
    struct offers offers;
    const char *pattern; /* or NULL for all */
    ARRAY(const struct offer *) rows;
};

static void shelf_clear(struct shelf *shelf)
{
    offers_clear(&shelf->offers);
    free(shelf->rows.items);
}

static const struct offer *add(struct shelf *shelf, const char *word, const char *meaning)
{
    const struct offer *offer = offers_get(&shelf->offers, word, meaning);
    for (size_t i = 0; i < shelf->rows.count; i++) {
        if (shelf->rows.items[i] == offer)
            return offer;
    }
    return *array_push(&shelf->rows) = offer;
}

static bool matches(const struct shelf *shelf, const char *name)
{
    return !shelf->pattern || fnmatch(shelf->pattern, name, FNM_CASEFOLD) == 0;
}

static void add_papis(const struct papi_event *event, void *shelf)
{
    if (matches(shelf, event->name))
        add(shelf, event->name, event->meaning);
}

/* A CPU has hundreds of native events, so only a pattern brings those. */
static void add_matches(struct shelf *shelf)
{
    const struct catalogue *catalogue = &shelf->offers.catalogue;
    for (int kind = ENTRY_GROUP; kind >= ENTRY_EVENT; kind--) {
        for (size_t i = 0; i < catalogue->count; i++) {
            const struct catalogue_entry *entry = &catalogue->entries[i];
            if ((int)entry->kind == kind && matches(shelf, entry->name))
                add(shelf, entry->name, NULL);
        }
    }
    struct error ignored;
    if (papi_load(&ignored))
        papi_list(shelf->pattern, add_papis, shelf);
}

static void add_with_parts(struct shelf *shelf, const char *word, struct request *request)
{
    const struct offer *offer = add(shelf, word, NULL);
    const char *nearest = catalogue_nearest(&shelf->offers.catalogue, word);
    if (offer->works == WORKS_NOT && nearest && !catalogue_find(&shelf->offers.catalogue, word))
        texts_add(&request->notes, "is %s a slip for %s?", word, nearest);
    struct choice choice;
    offers_expand(&shelf->offers, word, &choice);
    for (size_t i = 0; i < choice.metric_count; i++)
        add(shelf, choice.metrics[i]->name, NULL);
    for (size_t i = 0; i < choice.event_count; i++)
        add(shelf, choice.events[i].name, NULL);
}

static int add_list(struct shelf *shelf, struct request *request)
{
    const struct catalogue *catalogue = &shelf->offers.catalogue;
    AUTO_FREE char *list = must_strdup(request->options.operand);
    for (char *rest = list, *word; (word = strsep(&rest, ", \t"));) {
        struct choice choice = {0};
        if (strpbrk(word, "*?")) {
            shelf->pattern = word;
            add_matches(shelf);
            shelf->pattern = NULL;
        } else if (!catalogue_find(catalogue, word) &&
                   catalogue_expand(catalogue, word, NULL, NULL, &choice, &request->error) < 0) {
            return request_misused(request);
        } else if (choice.event_count > 0 || catalogue_find(catalogue, word)) {
            add_with_parts(shelf, choice.event_count ? choice.events[0].name : word, request);
        }
    }
    if (shelf->rows.count > 0)
        return 0;
    return error_set(&request->error, "no group, metric or event matches '%s' (see: perfq events)",
                     request->options.operand);
}

static bool add_row(struct sorter *sorter, const struct offer *offer)
{
    struct cell cells[] = {
        cell_text(offer->name),
        cell_text(kind_words[offer->kind]),
        offer->number < 0 ? cell_missing() : cell_integer(offer->number),
        cell_integer(offer->works != WORKS_NOT),
        cell_text(works_words[offer->works]),
        cell_text(offer->source),
        cell_text(offer->note),
        cell_text(offer->definition),
        cell_text(offer->meaning),
    };
    return sorter_add(sorter, cells);
}

/* Events that fail for one reason are named together. */
static void print_reasons(const struct shelf *shelf)
{
    AUTO_TEXTS struct texts reasons = {0};
    for (size_t i = 0; i < shelf->rows.count; i++) {
        if (shelf->rows.items[i]->kind == ENTRY_EVENT && shelf->rows.items[i]->note)
            texts_add_once(&reasons, shelf->rows.items[i]->note);
    }
    for (size_t i = 0; i < reasons.count; i++) {
        AUTO_TEXTS struct texts names = {0};
        for (size_t j = 0; j < shelf->rows.count; j++) {
            const struct offer *offer = shelf->rows.items[j];
            if (offer->note && strcmp(offer->note, reasons.items[i]) == 0)
                texts_add(&names, "%s", offer->name);
        }
        AUTO_FREE char *joined = texts_join(&names, " ", 120);
        putchar('\n');
        output_line(STYLE_ALERT, "Not here, as %s:", reasons.items[i]);
        output_line(STYLE_PLAIN, "  %s", joined);
    }
}

static void print_overview(const struct shelf *shelf)
{
    AUTO_TEXTS struct texts names = {0};
    for (size_t i = 0; i < shelf->rows.count; i++) {
        const struct offer *offer = shelf->rows.items[i];
        if (offer->kind == ENTRY_METRIC && offer->works == WORKS_NOT)
            texts_add(&names, "%s", offer->name);
        else if (offer->kind == ENTRY_GROUP && !offer->definition)
            output_line(STYLE_DIM, "Group %s is %s", offer->name, offer->note);
    }
    if (names.count > 0) {
        AUTO_FREE char *joined = texts_join(&names, " ", 120);
        putchar('\n');
        output_line(STYLE_ALERT, "Metrics that lack events here:");
        output_line(STYLE_PLAIN, "  %s", joined);
    }
    print_reasons(shelf);
    putchar('\n');
    output_line(STYLE_DIM, "To count: perfd-wrap -c LIST. More: perfq events GROUP | perfq events "
                           "'*' | perfq doctor");
}

static void print_details(const struct shelf *shelf)
{
    bool is_first = true;
    for (size_t i = 0; i < shelf->rows.count; i++) {
        const struct offer *offer = shelf->rows.items[i];
        if (offer->kind == ENTRY_EVENT || (offer->kind == ENTRY_GROUP && !offer->note))
            continue;
        if (is_first)
            putchar('\n');
        is_first = false;
        if (offer->kind == ENTRY_METRIC)
            output_line(STYLE_PLAIN, "%s = %s", offer->name, offer->definition);
        else
            output_line(STYLE_PLAIN, "%s %s%s", offer->name, offer->definition ? "" : "is ",
                        offer->note);
    }
    print_reasons(shelf);
}

static int print(struct request *request)
{
    const struct options *options = &request->options;
    AUTO_SORTER struct sorter sorter = {0};
    CLEANUP(shelf_clear) struct shelf shelf = {0};
    if (sorter_init(&sorter, request, &listing) < 0)
        return -1;
    measures_load_catalogue(&shelf.offers.catalogue, request);
    if (!options->operand)
        add_matches(&shelf);
    else if (add_list(&shelf, request) < 0)
        return -1;

    bool is_plain_table = options->format == FORMAT_TABLE && !(options->given & OPTIONS_OF_ROWS);
    bool is_overview = is_plain_table && !options->operand;
    for (size_t i = 0; i < shelf.rows.count; i++) {
        const struct offer *offer = shelf.rows.items[i];
        bool is_shown = !is_overview || offer->kind == ENTRY_GROUP || offer->works != WORKS_NOT;
        if (is_shown && !add_row(&sorter, offer))
            break;
    }
    if (sorter_finish(&sorter) < 0)
        return -1;
    if (is_plain_table)
        (is_overview ? print_overview : print_details)(&shelf);
    return 0;
}

const struct report report_events = {
    .name = "events",
    .operand = "[LIST]",
    .purpose = "Counter groups, metrics and events, and which work here",
    .help = "Each is tried for real, so run it where your job runs. LIST is as for\n"
            "perfd-wrap -c, and shows what that would count. A word with * or ? is a\n"
            "pattern, which also finds this CPU's native events.\n\n"
            "Examples:\n"
            "  srun -n 1 perfq events\n"
            "  perfq events cache,IPC\n"
            "  perfq events '*L2*' --format csv\n",
    .options = OPTIONS_OF_ROWS,
    .print = print,
};
