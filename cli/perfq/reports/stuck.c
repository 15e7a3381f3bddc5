#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/perfq/headline.h"
#include "cli/perfq/live/story.h"
#include "cli/perfq/live/wording.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/report.h"
#include "cli/perfq/sorter.h"
#include "proto/clock.h"
#include "support/suggest.h"

#define USUAL_GROUPS 30

static const struct column rank_columns[] = {
    {"rank", "Rank", COLUMN_ID, IN_ALL},
    {"in_call", "In call", COLUMN_TEXT, IN_ALL},
    {"peer", "Peer", COLUMN_ID, IN_DATA},
    {"tag", "Tag", COLUMN_ID, IN_ALL | IF_ANY},
    {"waiting_s", "Waiting (s)", COLUMN_SECONDS, IN_ALL},
    {"site", "Called from", COLUMN_TEXT, IN_ALL},
    {"deadlocked", "Deadlocked", COLUMN_FLAG, IN_ALL},
    {"hung", "Hung", COLUMN_FLAG, IN_DATA},
    {"waits_for", "Waits for", COLUMN_TEXT, IN_ALL | IF_ANY},
    {"doing", "Doing", COLUMN_TEXT, IN_ALL | SPARE},
    {"thread", "Thread", COLUMN_ID, IN_ALL | SPARE},
    {"outside_s", "Outside (s)", COLUMN_SECONDS, IN_DATA},
    {"place", "Outside MPI", COLUMN_TEXT, IN_ALL | IF_ANY | SPARE},
    {"state", "State", COLUMN_TEXT, IN_DATA},
    {"node", "Node", COLUMN_TEXT, IN_DATA},
    {"age_s", "Age (s)", COLUMN_SECONDS, IN_DATA},
};

static const struct column group_columns[] = {
    {"ranks", "Ranks", COLUMN_TEXT, IN_TABLE},
    {"in_call", "In", COLUMN_TEXT, IN_TABLE},
    {"waits_for", "Wait for", COLUMN_TEXT, IN_TABLE | IF_ANY},
    {"tag", "Tag", COLUMN_ID, IN_TABLE | IF_ANY},
    {"for", "For", COLUMN_TEXT, IN_TABLE | IF_ANY},
    {"place", "Where", COLUMN_TEXT, IN_TABLE | IF_ANY},
    {"fate", "", COLUMN_TEXT, IN_TABLE | IF_ANY},
};

static const struct listing by_rank = {.columns = COLUMNS(rank_columns)};
static const struct listing by_group = {.columns = COLUMNS(group_columns),
                                        .table_rows = USUAL_GROUPS};

/* All who wait in one collective wait for the same ranks, which may be very many. */
static const char *waits_for(struct map *known, const struct waiter *waiter, char **own)
{
    const struct gathering *only =
        waiter && waiter->waits.count == 1 ? waiter->waits.items[0].gathering : NULL;
    char *text = only ? map_get(known, only->number) : NULL;
    if (text)
        return text;
    CLEANUP(wanted_clear) struct wanted wanted = {0};
    wanted_add(&wanted, waiter);
    text = wanted_text(&wanted);
    return only && text ? must_put(known, only->number, text) : (*own = text);
}

static bool add_row(struct sorter *sorter, const struct standing *standing,
                    const struct waiter *waiter, struct map *known)
{
    const struct census_rank *rank = standing->rank;
    const struct census_thread *thread = waiter ? waiter->thread : NULL;
    const char *call = thread ? thread->call : NULL;
    AUTO_FREE char *place = words_for_place(rank, waiter);
    AUTO_FREE char *own = NULL;
    const struct cell cells[LENGTH(rank_columns)] = {
        cell_integer(rank->rank),
        cell_text(call),
        cell_of_peer(waiter),
        cell_of_tag(waiter),
        cell_measured(call ? thread->for_s : NAN),
        cell_text(call ? place : NULL),
        cell_integer(standing->fate == FATE_DEADLOCKED),
        cell_integer(standing->fate >= FATE_HUNG),
        cell_text(waits_for(known, waiter, &own)),
        cell_text(word_for_doing(rank, waiter)),
        thread ? cell_integer(thread->number) : cell_missing(),
        cell_measured(thread && !call ? thread->for_s : NAN),
        cell_text(call ? NULL : place),
        cell_text(rank_state_names[rank->state]),
        cell_text(rank->node),
        cell_real(fmax(0, clock_wall_s() - rank->seen)),
    };
    return sorter_add(sorter, cells);
}

static void add_ranks(struct sorter *sorter, const struct hang *hang, bool by_thread)
{
    struct map known = {0};
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < hang->census->ranks.count; i++) {
        const struct standing *standing = &hang->standings[i];
        size_t threads = by_thread ? standing->rank->threads.count : 0;
        if (!request_selects(sorter->lister.request, standing->rank->rank))
            continue;
        if (threads == 0)
            goes_on = add_row(sorter, standing, standing->main, &known);
        for (size_t j = 0; goes_on && j < threads; j++)
            goes_on = add_row(sorter, standing, &standing->waiters[j], &known);
    }
    MAP_FOREACH (slot, &known)
        free(slot->value);
    map_clear(&known);
}

/* Threads that do the same at one place. */
struct group {
    char *doing, *place;
    const char *fate;
    struct rank_set ranks;
    struct wanted wanted;
    struct cell tag;
    double least_s, most_s;
    int64_t count;
};

struct groups {
    ARRAY(struct group) all;
    struct map places;
};

static const char *word_for_fate(const struct hang *hang, const struct standing *standing)
{
    static const char *const words[] = {NULL, "stuck?", "hung", "deadlocked"};
    enum rank_state state = standing->rank->state;
    bool differs = state != census_state(hang->census) && standing->main;
    return differs && standing->fate != FATE_DEADLOCKED ? rank_state_names[state]
                                                        : words[standing->fate];
}

static char *words_for_doing(const struct census_rank *rank, const struct waiter *waiter)
{
    const char *doing = word_for_doing(rank, waiter), *call = waiter ? waiter->thread->call : NULL;
    if (call && strcmp(doing, "waiting") == 0)
        return must_strdup(call);
    return must_format("%s%s(%s)", call ? call : "", call ? " " : "", doing);
}

static void add_to_group(struct groups *groups, const struct hang *hang,
                         const struct standing *standing, const struct waiter *waiter)
{
    AUTO_FREE char *doing = words_for_doing(standing->rank, waiter);
    AUTO_FREE char *place = words_for_place(standing->rank, waiter);
    const char *fate = word_for_fate(hang, standing);
    uint64_t key = hash_text(hash_text(hash_text(HASH_START, doing), place), fate);
    if (!map_get(&groups->places, key)) {
        must_put(&groups->places, key, map_value_of((int)groups->all.count));
        *array_push(&groups->all) =
            (struct group){TAKE(doing), TAKE(place), fate, .tag = cell_of_tag(waiter), NAN, NAN};
    }
    struct group *group = &groups->all.items[map_int_of(map_get(&groups->places, key))];
    rank_set_add(&group->ranks, standing->rank->rank, standing->rank->rank);
    wanted_add(&group->wanted, waiter);
    if (cell_compare(group->tag, cell_of_tag(waiter), false) != 0)
        group->tag = cell_missing();
    group->least_s = fmin(group->least_s, waiter ? waiter->thread->for_s : NAN);
    group->most_s = fmax(group->most_s, waiter ? waiter->thread->for_s : NAN);
    group->count++;
}

/* The odd ones out are where to look. */
static int smaller_first(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    int64_t order = a->count != b->count
                        ? a->count - b->count
                        : a->ranks.ranges.items[0].first - b->ranks.ranges.items[0].first;
    return order ? (order > 0) - (order < 0) : strcmp(a->doing, b->doing);
}

static void put_group(struct sorter *sorter, struct group *group)
{
    rank_set_tidy(&group->ranks);
    AUTO_FREE char *ranks = rank_set_text(&group->ranks);
    AUTO_FREE char *wanted = wanted_text(&group->wanted);
    AUTO_FREE char *time =
        group->most_s > fmax(1.2 * group->least_s, group->least_s + 1)
            ? must_format("%s to %s", SECONDS(group->least_s), SECONDS(group->most_s))
            : must_strdup(SECONDS(group->least_s));
    const struct cell cells[LENGTH(group_columns)] = {
        cell_text(ranks),
        cell_text(group->doing),
        cell_text(wanted),
        group->tag,
        cell_text(isnan(group->least_s) ? NULL : time),
        cell_text(group->place),
        cell_text(group->fate),
    };
    sorter_add(sorter, cells);
    rank_set_clear(&group->ranks);
    wanted_clear(&group->wanted);
    free(group->doing);
    free(group->place);
}

static void add_groups(struct sorter *sorter, const struct hang *hang)
{
    struct groups groups = {0};
    for (size_t i = 0; i < hang->census->ranks.count; i++) {
        const struct standing *standing = &hang->standings[i];
        if (!request_selects(sorter->lister.request, standing->rank->rank))
            continue;
        add_to_group(&groups, hang, standing, standing->main);
        for (size_t j = 0; j < standing->rank->threads.count; j++) {
            if (&standing->waiters[j] != standing->main)
                add_to_group(&groups, hang, standing, &standing->waiters[j]);
        }
    }
    if (groups.all.count)
        qsort(groups.all.items, groups.all.count, sizeof *groups.all.items, smaller_first);
    for (size_t i = 0; i < groups.all.count; i++)
        put_group(sorter, &groups.all.items[i]);
    free(groups.all.items);
    map_clear(&groups.places);
}

static json_t *json_of_ranks(const struct rank_set *set)
{
    json_t *ranks = json_array();
    FOR_RANKS (rank, set)
        json_array_append_new(ranks, json_integer(rank));
    return ranks;
}

static json_t *json_of_hang(const struct hang *hang, const struct texts *story)
{
    json_t *cycles = json_array(), *collectives = json_array(), *lines = json_array();
    for (size_t i = 0; i < hang->cycles.count; i++) {
        const struct cycle *cycle = &hang->cycles.items[i];
        json_t *ranks = json_array();
        for (size_t j = 0; j < cycle->count; j++)
            json_array_append_new(ranks,
                                  json_integer(hang->standings[cycle->places[j]].rank->rank));
        json_array_append_new(cycles,
                              json_pack("{s:o, s:b}", "ranks", ranks, "proven", cycle->is_proven));
    }
    for (size_t i = 0; i < hang->gatherings.all.count; i++) {
        const struct gathering *call = hang->gatherings.all.items[i];
        if (call->kind != GATHERING_ANY_SOURCE && call->longest_s >= LONG_WAIT_S)
            json_array_append_new(
                collectives,
                json_pack("{s:o, s:I, s:o, s:o, s:o}", "name", json_from_text(call->name), "size",
                          (json_int_t)call->size, "waiting", json_of_ranks(&call->waiting),
                          "missing", json_of_ranks(&call->missing), "in_another",
                          json_of_ranks(&call->differing)));
    }
    for (size_t i = 0; i < story->count; i++)
        json_array_append_new(lines, json_from_text(story->items[i]));
    return json_pack("{s:o, s:o, s:o}", "cycles", cycles, "collectives", collectives, "diagnosis",
                     lines);
}

static void print_story(const struct texts *story)
{
    for (size_t i = 0; i < story->count; i++) {
        const char *line = story->items[i];
        output_hanging_line(strncmp(line, "Deadlock", strlen("Deadlock")) == 0 ? STYLE_ALERT
                                                                               : STYLE_PLAIN,
                            strspn(line, " ") + 2, "%s", line);
    }
    putchar('\n');
}

static int print(struct request *request)
{
    const struct options *options = &request->options;
    static const char *const ways[] = {"rank", "thread", NULL};
    int by = options->by ? suggest_or_find(&request->error, "--by value", options->by, ways) : 0;
    if (by < 0)
        return request_misused(request);
    bool is_table = options->format == FORMAT_TABLE;
    bool groups = is_table && !options->by && !options->sort && !options->columns;
    AUTO_SORTER struct sorter sorter = {0};
    AUTO_CENSUS struct census census = {0};
    if (sorter_init(&sorter, request, groups ? &by_group : &by_rank) < 0 ||
        census_open(&census, request) < 0)
        return -1;

    AUTO_HANG struct hang hang = hang_find(&census);
    AUTO_TEXTS struct texts story = {0};
    story_tell(&hang, &story);
    if (is_table) {
        headline_print(request);
        print_story(&story);
    }
    if (groups)
        add_groups(&sorter, &hang);
    else
        add_ranks(&sorter, &hang, by == 1);
    json_auto_t *more = options->format == FORMAT_JSON ? json_of_hang(&hang, &story) : NULL;
    return sorter_finish_with(&sorter, more);
}

const struct report report_stuck = {
    .name = "stuck",
    .purpose = "What each rank of a hung or killed job waits for; deadlocks",
    .help = "It names cycles of waiting, the ranks that a collective is missing, and what\n"
            "those are doing. The table has a row for ranks that are alike, the fewest\n"
            "first; CSV and JSON have one for each rank. A rank is deadlocked if it is on a\n"
            "cycle, and hung if its wait can never end. It needs no trace.\n\n"
            "  --by rank|thread  A row for each rank, or for each thread that calls MPI\n\n"
            "Examples:\n"
            "  perfq stuck --job 1234\n"
            "  perfq stuck --sort waiting_s --limit 5\n",
    .options = OPTION_RANK | OPTIONS_OF_ROWS | OPTION_BY,
    .print = print,
};
