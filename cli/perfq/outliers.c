#include "cli/perfq/outliers.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define AT_EACH_END 5
#define OF_EACH_KIND 3
#define MOST_RANKS_LISTED 32

const struct rank_rule ranks_by_mpi_time = {
    {"SELECT rank, mpi_s FROM ranks", WALK_ANY, NULL},
    "MPI time",
};

void outliers_init(struct outliers *outliers, const struct outlier_rule *rule,
                   struct columns columns, int64_t room)
{
    struct error ignored;
    int figure = columns_find(columns, rule->column, &ignored);
    *outliers = (struct outliers){
        .rule = rule,
        .columns = columns,
        .figure = figure,
        .odd_figure = rule->odd_column ? columns_find(columns, rule->odd_column, &ignored) : -1,
        .first = best_start(columns.count, BEST_FIRST, (size_t)room),
        .most = best_start(columns.count, (struct sort){figure, true}, AT_EACH_END),
        .least = best_start(columns.count, (struct sort){figure, false}, (size_t)2 * AT_EACH_END),
    };
}

static void add_to_kind(struct outliers *outliers, const struct cell *cells)
{
    struct cell name = cells[outliers->odd_figure];
    for (size_t i = 0; name.kind == CELL_TEXT && i < LENGTH(outliers->kinds); i++) {
        struct kind *kind = &outliers->kinds[i];
        if (!kind->name)
            *kind = (struct kind){must_strdup(name.text), 0,
                                  best_start(outliers->columns.count, BEST_FIRST, OF_EACH_KIND)};
        if (strcmp(kind->name, name.text) == 0) {
            kind->count++;
            best_add(&kind->first, cells, outliers->rows);
            return;
        }
    }
}

void outliers_add(struct outliers *outliers, const struct cell *cells)
{
    best_add(&outliers->first, cells, outliers->rows);
    best_add(&outliers->most, cells, outliers->rows);
    best_add(&outliers->least, cells, outliers->rows);
    if (outliers->odd_figure >= 0)
        add_to_kind(outliers, cells);
    double figure = cell_number(cells[outliers->figure]);
    outliers->sum += isnan(figure) ? 0 : figure;
    outliers->measured += !isnan(figure);
    outliers->rows++;
}

struct shown {
    ARRAY(const struct best_row *) rows;
};

static void show(struct shown *shown, const struct best *best, size_t most)
{
    for (size_t i = 0; i < best->rows.count && most > 0; i++) {
        bool is_new = true;
        for (size_t j = 0; j < shown->rows.count; j++)
            is_new &= shown->rows.items[j]->number != best->rows.items[i].number;
        if (is_new)
            *array_push(&shown->rows) = &best->rows.items[i];
        most -= is_new;
    }
}

/* All kinds but the usual one. Returns a phrase for them. */
static char *show_odd_kinds(const struct outliers *outliers, struct shown *shown)
{
    const struct kind *usual = outliers->kinds, *end = usual + LENGTH(outliers->kinds);
    for (const struct kind *kind = usual; kind < end; kind++)
        usual = kind->count > usual->count ? kind : usual;
    AUTO_TEXTS struct texts phrases = {0};
    for (const struct kind *kind = outliers->kinds; kind < end && kind->name; kind++) {
        if (kind == usual)
            continue;
        show(shown, &kind->first, OF_EACH_KIND);
        texts_add(&phrases, ", and %zu of %s %s", kind->first.rows.count,
                  SPELL(cell_integer(kind->count), COLUMN_COUNT), kind->name);
    }
    return texts_join(&phrases, "", SIZE_MAX);
}

static int most_first(const void *left, const void *right, void *figure)
{
    const struct best_row *a = *(void *const *)left, *b = *(void *const *)right;
    int order = cell_compare(a->cells[*(int *)figure], b->cells[*(int *)figure], true);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

char *outliers_render(struct outliers *outliers, struct renderer *renderer)
{
    if (outliers->rows <= (int64_t)outliers->first.room || outliers->measured == 0) {
        best_render(&outliers->first, renderer, outliers->rows);
        return NULL;
    }
    struct shown shown = {0};
    show(&shown, &outliers->most, AT_EACH_END);
    show(&shown, &outliers->least, AT_EACH_END);
    AUTO_FREE char *odd = show_odd_kinds(outliers, &shown);
    qsort_r(shown.rows.items, shown.rows.count, sizeof(void *), most_first, &outliers->figure);
    for (size_t i = 0; i < shown.rows.count; i++)
        renderer_add(renderer, shown.rows.items[i]->cells);
    renderer_leave_out(renderer, outliers->rows - (int64_t)shown.rows.count);
    free(shown.rows.items);

    enum column_type type = outliers->columns.items[outliers->figure].type;
    return must_format("Of %s %s, these are the %d with most %s and the %d with least%s. The "
                       "average is %s%s.",
                       SPELL(cell_integer(outliers->rows), COLUMN_COUNT), outliers->rule->rows,
                       AT_EACH_END, outliers->rule->figure, AT_EACH_END, odd,
                       SPELL(cell_real(outliers->sum / (double)outliers->measured), type),
                       type == COLUMN_SECONDS ? " s" : "");
}

void outliers_clear(struct outliers *outliers)
{
    best_clear(&outliers->first);
    best_clear(&outliers->most);
    best_clear(&outliers->least);
    for (size_t i = 0; i < LENGTH(outliers->kinds); i++) {
        free(outliers->kinds[i].name);
        best_clear(&outliers->kinds[i].first);
    }
}

struct figure {
    int64_t rank;
    double value;
};

static int least_first(const void *left, const void *right)
{
    const struct figure *a = left, *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

/* How many ranks have a figure, or -1. */
static ssize_t read_three(struct request *request, const struct rank_rule *rule, int64_t *ranks)
{
    AUTO_WALK struct walk *walk = request_walk(request, rule->figures);
    if (!walk)
        return -1;
    ARRAY(struct figure) all = {0};
    for (sqlite3_stmt *row; (row = walk_next(walk));)
        *array_push(&all) =
            (struct figure){sqlite3_column_int64(row, 0), sqlite3_column_double(row, 1)};
    if (all.count > 0) {
        qsort(all.items, all.count, sizeof *all.items, least_first);
        for (size_t i = 0; i < OUTLIER_RANKS; i++)
            ranks[i] = all.items[i * (all.count - 1) / (OUTLIER_RANKS - 1)].rank;
    }
    free(all.items);
    return request_check_walk(request, walk) < 0 ? -1 : (ssize_t)all.count;
}

int outliers_choose_ranks(struct request *request, const struct rank_rule *rule)
{
    const struct options *options = &request->options;
    if (options->format != FORMAT_TABLE ||
        options->given & (OPTION_RANK | OPTION_SORT | OPTION_LIMIT | OPTION_OVERHEAD))
        return 0;
    if (request_open_run(request) < 0)
        return -1;
    int64_t ranks[OUTLIER_RANKS];
    ssize_t count =
        request->status.ranks_reported > MOST_RANKS_LISTED ? read_three(request, rule, ranks) : 0;
    if (count <= MOST_RANKS_LISTED)
        return count < 0 ? -1 : 0;
    return request_narrow(request, ranks, OUTLIER_RANKS,
                          must_format("Showing only the ranks with the least (%" PRId64
                                      "), the median (%" PRId64 ") and the most (%" PRId64
                                      ") %s (see: --rank, --limit all)",
                                      ranks[0], ranks[1], ranks[2], rule->figure));
}
