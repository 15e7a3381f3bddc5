#include "cli/perfq/live/top_rows.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "cli/perfq/live/wording.h"

/* clang-format off */
#define LOAD_COLUMNS                                               \
    {"mpi_percent", "MPI", COLUMN_PERCENT, IN_ALL | IF_ANY},       \
    {"cpu_percent", "CPU", COLUMN_PERCENT, IN_ALL | IF_ANY},       \
    {"rss_bytes", "Memory", COLUMN_BYTES, IN_ALL | IF_ANY},        \
    {"messages_per_s", "Msgs/s", COLUMN_COUNT, IN_ALL | IF_ANY},   \
    {"bytes_per_s", "Sent/s", COLUMN_BYTES, IN_ALL | IF_ANY | SPARE}, \
    ESTIMATED_COLUMN

#define FRAME_COLUMNS                                \
    {"age_s", "Age (s)", COLUMN_SECONDS, IN_DATA},   \
    {"time_s", "Time (s)", COLUMN_SECONDS, IN_DATA}, \
    {"frame", "Frame", COLUMN_ID, IN_DATA}
/* clang-format on */

static const struct column rank_columns[] = {
    {"rank", "Rank", COLUMN_ID, IN_ALL},
    {"node", "Node", COLUMN_TEXT, IN_ALL | SPARE},
    LOAD_COLUMNS,
    {"now", "Now", COLUMN_TEXT, IN_TABLE},
    {"reason", "Stands out for", COLUMN_TEXT, IN_TABLE | IF_ANY},
    {"state", "State", COLUMN_TEXT, IN_DATA},
    {"in_call", "In call", COLUMN_TEXT, IN_DATA},
    {"peer", "Peer", COLUMN_ID, IN_DATA},
    {"waiting_s", "Waiting (s)", COLUMN_SECONDS, IN_DATA},
    {"site", "Called from", COLUMN_TEXT, IN_DATA},
    FRAME_COLUMNS,
};

static const struct column node_columns[] = {
    {"node", "Node", COLUMN_TEXT, IN_ALL},
    {"ranks", "Ranks", COLUMN_COUNT, IN_ALL},
    {"running", "Running", COLUMN_COUNT, IN_DATA},
    LOAD_COLUMNS,
    {"now", "Most are", COLUMN_TEXT, IN_ALL},
    {"age", "Age", COLUMN_TEXT, IN_TABLE | SPARE},
    FRAME_COLUMNS,
};

const struct columns top_rank_columns = COLUMNS(rank_columns);
const struct columns top_node_columns = COLUMNS(node_columns);

typedef ARRAY(const struct standing *) standing_list;

static void list_clear(standing_list *list)
{
    free(list->items);
}

static standing_list selected(const struct frame *frame)
{
    standing_list list = {0};
    for (size_t i = 0; i < frame->hang->census->ranks.count; i++) {
        if (request_selects(frame->request, frame->hang->standings[i].rank->rank))
            *array_push(&list) = &frame->hang->standings[i];
    }
    return list;
}

/* Leaves out what was not measured. */
static double add(double sum, double more)
{
    return isnan(sum) ? more : isnan(more) ? sum : sum + more;
}

static struct load load_of(const struct frame *frame, const struct standing *const *standings,
                           size_t count)
{
    struct load load = {(int64_t)count, 0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, false};
    double with_mpi = 0, with_cpu = 0, ended_age_s = NAN;
    for (size_t i = 0; i < count; i++) {
        const struct census_rank *rank = standings[i]->rank;
        double age_s = fmax(0, frame->now - rank->seen);
        load.elapsed_s = fmax(load.elapsed_s, rank->elapsed_s);
        if (rank->state <= RANK_LOST)
            load.age_s = fmax(load.age_s, age_s);
        ended_age_s = fmin(ended_age_s, age_s);
        if (rank->state != RANK_RUNNING)
            continue;
        load.running++;
        load.is_estimate |= rank->is_estimate;
        with_mpi += !isnan(rank->mpi_share);
        with_cpu += !isnan(rank->cpu_share);
        load.mpi_percent = add(load.mpi_percent, 100 * rank->mpi_share);
        load.cpu_percent = add(load.cpu_percent, 100 * rank->cpu_share);
        load.rss_bytes = add(load.rss_bytes, rank->rss_bytes);
        load.messages_per_s = add(load.messages_per_s, rank->messages_per_s);
        load.bytes_per_s = add(load.bytes_per_s, rank->bytes_per_s);
    }
    load.mpi_percent /= fmax(with_mpi, 1);
    load.cpu_percent /= fmax(with_cpu, 1);
    load.age_s = isnan(load.age_s) ? ended_age_s : load.age_s;
    return load;
}

struct load top_load(const struct frame *frame)
{
    CLEANUP(list_clear) standing_list all = selected(frame);
    return load_of(frame, all.items, all.count);
}

static void put(struct top_rows *rows, struct cell cell)
{
    *array_push(&rows->cells) = cell;
}

static void put_text(struct top_rows *rows, const char *text)
{
    put(rows, cell_text(text));
}

static void put_own_text(struct top_rows *rows, char *text)
{
    put_text(rows, *array_push(&rows->texts) = text);
}

static struct cell whole(double number)
{
    return fabs(number) < 1e18 ? cell_integer(llround(number)) : cell_missing();
}

static void put_load(struct top_rows *rows, const struct frame *frame, const struct load *load)
{
    bool is_table = frame->request->options.format == FORMAT_TABLE;
    put(rows, cell_measured(load->mpi_percent));
    put(rows, cell_measured(load->cpu_percent));
    put(rows, whole(load->rss_bytes));
    put(rows, is_table ? whole(load->messages_per_s) : cell_measured(load->messages_per_s));
    put(rows, whole(load->bytes_per_s));
    put(rows, cell_integer(load->is_estimate));
}

static void put_frame(struct top_rows *rows, const struct frame *frame, const struct load *load)
{
    put(rows, cell_measured(load->age_s));
    put(rows, cell_measured(load->elapsed_s));
    put(rows, cell_integer(frame->number));
}

/* In one word, which many ranks may share. */
static const char *word_for_now(const struct standing *standing)
{
    const struct census_rank *rank = standing->rank;
    if (rank->state != RANK_RUNNING || !standing->main || rank->is_stopped)
        return rank->state == RANK_RUNNING && rank->is_stopped ? "stopped"
                                                               : rank_state_names[rank->state];
    const struct census_thread *thread = standing->main->thread;
    return thread->call ? thread->call : thread->region ? thread->region : "outside MPI";
}

static char *words_for_now(const struct standing *standing)
{
    const struct census_thread *thread = standing->main ? standing->main->thread : NULL;
    const char *now = word_for_now(standing);
    if (!thread || standing->rank->state != RANK_RUNNING || standing->rank->is_stopped)
        return thread && thread->call ? must_format("%s in %s", now, thread->call)
                                      : must_strdup(now);
    if (!thread->call && !thread->region && standing->rank->sampled)
        now = standing->rank->sampled;
    if (!waits_long(standing->main))
        return must_strdup(now);
    return must_format("%s for %s", now, SECONDS(thread->for_s));
}

static void put_rank(struct top_rows *rows, const struct frame *frame,
                     const struct standing *standing, const char *reason)
{
    const struct census_thread *thread = standing->main ? standing->main->thread : NULL;
    const char *call = thread ? thread->call : NULL;
    struct load load = load_of(frame, &standing, 1);
    put(rows, cell_integer(standing->rank->rank));
    put_text(rows, standing->rank->node);
    put_load(rows, frame, &load);
    put_own_text(rows, words_for_now(standing));
    put_text(rows, reason);
    put_text(rows, rank_state_names[standing->rank->state]);
    put_text(rows, call);
    put(rows, cell_of_peer(standing->main));
    put(rows, cell_measured(call ? thread->for_s : NAN));
    put_text(rows, call ? thread->site : NULL);
    put_frame(rows, frame, &load);
}

struct top_rows top_ranks(const struct frame *frame)
{
    struct top_rows rows = {.columns = top_rank_columns};
    CLEANUP(list_clear) standing_list all = selected(frame);
    for (size_t i = 0; i < all.count; i++)
        put_rank(&rows, frame, all.items[i], NULL);
    return rows;
}

static char *words_for_most(const struct standing *const *standings, size_t count)
{
    CLEANUP(map_clear) struct map counts = {0};
    const char *best = "";
    int most = 0;
    for (size_t i = 0; i < count; i++) {
        const char *now = word_for_now(standings[i]);
        uint64_t key = hash_text(HASH_START, now);
        int so_far = map_int_of(map_get(&counts, key)) + 1;
        must_put(&counts, key, map_value_of(so_far));
        best = so_far > most ? now : best;
        most = MAX(most, so_far);
    }
    return must_format("%s (%d)", best, most);
}

static int by_node(const void *left, const void *right)
{
    const struct census_rank *a = (*(const struct standing *const *)left)->rank;
    const struct census_rank *b = (*(const struct standing *const *)right)->rank;
    int order = strverscmp(a->node ? a->node : "", b->node ? b->node : "");
    return order ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

struct top_rows top_nodes(const struct frame *frame)
{
    struct top_rows rows = {.columns = top_node_columns};
    CLEANUP(list_clear) standing_list all = selected(frame);
    if (all.count)
        qsort(all.items, all.count, sizeof(void *), by_node);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.items[end]->rank->node == all.items[first]->rank->node)
            end++;
        struct load load = load_of(frame, all.items + first, end - first);
        put_text(&rows, all.items[first]->rank->node);
        put(&rows, cell_integer(load.ranks));
        put(&rows, cell_integer(load.running));
        put_load(&rows, frame, &load);
        put_own_text(&rows, words_for_most(all.items + first, end - first));
        put_own_text(&rows, must_strdup(SECONDS(load.age_s)));
        put_frame(&rows, frame, &load);
    }
    return rows;
}

/* How far a rank is from the job's average, in units of what is worth a look. */
static double oddness(const struct standing *standing, const struct load *job, const char **reason)
{
    const struct census_rank *rank = standing->rank;
    double mpi = 100 * rank->mpi_share - job->mpi_percent;
    double cpu = 100 * (100 * rank->cpu_share / job->cpu_percent - 1);
    const struct {
        double oddness;
        const char *reason;
    } ways[] = {
        {rank->state == RANK_KILLED && job->running ? 1000 : 0, "its death"},
        {standing->is_awaited && !waits_long(standing->main) ? 100 : 0, "being waited for"},
        {fabs(mpi) / 10, mpi < 0 ? "little MPI" : "much MPI"},
        {job->cpu_percent > 10 ? fabs(cpu) / 20 : 0, cpu < 0 ? "little CPU" : "much CPU"},
        {(rank->rss_bytes * (double)job->running / job->rss_bytes - 1) / 0.25, "its memory"},
    };
    double most = 0;
    for (size_t i = 0; i < LENGTH(ways); i++) {
        if (ways[i].oddness > most) {
            most = ways[i].oddness;
            *reason = ways[i].reason;
        }
    }
    return most;
}

struct top_rows top_outliers(const struct frame *frame, size_t most)
{
    struct top_rows rows = {.columns = top_rank_columns};
    CLEANUP(list_clear) standing_list all = selected(frame);
    struct load job = load_of(frame, all.items, all.count);
    while (top_rows_count(&rows) < most) {
        const struct standing **best = NULL;
        const char *best_reason = NULL, *reason = NULL;
        double highest = 1;
        for (size_t i = 0; i < all.count; i++) {
            double odd = all.items[i] ? oddness(all.items[i], &job, &reason) : 0;
            if (odd > highest) {
                highest = odd;
                best = &all.items[i];
                best_reason = reason;
            }
        }
        if (!best || !*best)
            break;
        put_rank(&rows, frame, TAKE(*best), best_reason);
    }
    return rows;
}

static int compare(const void *left, const void *right, void *context)
{
    const struct sort *sort = context;
    const struct cell *a = *(const struct cell *const *)left;
    const struct cell *b = *(const struct cell *const *)right;
    int order = cell_compare(a[sort->column], b[sort->column], sort->downwards);
    return order ? order : (a > b) - (a < b);
}

void top_rows_render(const struct top_rows *rows, const struct sort *sort, size_t first,
                     size_t count, struct renderer *renderer)
{
    size_t all = top_rows_count(rows);
    AUTO_FREE const struct cell **order = must_calloc(all + 1, sizeof(void *));
    for (size_t i = 0; i < all; i++)
        order[i] = &rows->cells.items[i * rows->columns.count];
    if (sort)
        qsort_r(order, all, sizeof(void *), compare, (void *)sort);
    for (size_t i = first; i < all && i - first < count; i++)
        renderer_add(renderer, order[i]);
}

void top_rows_clear(struct top_rows *rows)
{
    free(rows->cells.items);
    texts_clear(&rows->texts);
}
