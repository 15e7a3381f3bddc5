#include "cli/perfq/series/plot.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "sql/points.h"
#include "sql/read/node.h"

/* Clocks and counters are not read at one instant, which shows in the rate of a shorter point. */
#define LEAST_PEAK_S 0.02

enum {
    RANK,
    METRIC,
    KIND,
    UNIT,
    IS_LEVEL,
    START,
    POINTS,
    ESTIMATED
};

/* One rank's part of one plot. */
struct strip {
    int64_t rank;
    size_t plot;
    bool is_begun;
    struct strip_column {
        double figure_s, covered_s, highest;
    } * columns;
};

/* Each node has the plots in turn, so the search starts at the latest. */
static size_t plot_of(struct plots *plots, size_t latest, sqlite3_stmt *row)
{
    for (size_t i = 0; i < plots->list.count; i++) {
        size_t place = (latest + i) % plots->list.count;
        if (strcmp(plots->list.items[place].metric, row_text(row, METRIC)) == 0 &&
            strcmp(plots->list.items[place].kind, row_text(row, KIND)) == 0)
            return place;
    }
    *array_push(&plots->list) = (struct plot){
        .metric = must_strdup(row_text(row, METRIC)),
        .kind = must_strdup(row_text(row, KIND)),
        .unit = must_strdup(row_text(row, UNIT)),
        .is_level = sqlite3_column_int(row, IS_LEVEL),
        .columns = must_calloc(plots->width, sizeof(struct plot_column)),
    };
    return plots->list.count - 1;
}

static void add_point(struct plots *plots, struct strip *strip, double start_s, struct point point)
{
    struct plot *plot = &plots->list.items[strip->plot];
    double duration_s = (double)point.steps / POINT_STEPS_PER_S, end_s = start_s + duration_s;
    if (end_s <= plots->from_s || start_s >= plots->to_s)
        return;
    double scale = strcmp(plot->unit, "s") == 0 ? 1.0 / POINT_UNITS_PER_S : 1;
    double figure = (double)point.value * scale / (plot->is_level ? 1 : duration_s);
    double peak = plot->is_level ? figure : point_peak_rate(point) * scale;
    if (!plot->is_level && duration_s < LEAST_PEAK_S && start_s > 0)
        peak = 0;
    if (peak > plot->peak.figure) {
        plot->peak = (struct plot_extreme){peak, strip->rank};
        plot->peak_time_s = end_s;
    }

    double column_s = (plots->to_s - plots->from_s) / (double)plots->width;
    for (size_t i = (size_t)fmax(0, (start_s - plots->from_s) / column_s); i < plots->width; i++) {
        double left_s = plots->from_s + (double)i * column_s;
        if (left_s >= end_s)
            break;
        double covered_s = fmax(0, fmin(end_s, left_s + column_s) - fmax(start_s, left_s));
        strip->columns[i].figure_s += figure * covered_s;
        strip->columns[i].covered_s += covered_s;
        strip->columns[i].highest = fmax(strip->columns[i].highest, figure);
        plot->columns[i].peak = fmax(plot->columns[i].peak, peak);
    }
}

static void add_rank(struct plot *plot, struct plot_extreme mean)
{
    if (plot->ranks == 0 || mean.figure < plot->least.figure)
        plot->least = mean;
    if (plot->ranks == 0 || mean.figure > plot->most.figure)
        plot->most = mean;
    plot->sum += mean.figure;
    plot->ranks++;
}

/* Regions of one name, such as overloads, have a series each. They cover a column several times,
 * and are added up. */
static void end_strip(struct plots *plots, struct strip *strip)
{
    if (!strip->is_begun)
        return;
    struct plot *plot = &plots->list.items[strip->plot];
    double column_s = (plots->to_s - plots->from_s) / (double)plots->width;
    double figure_s = 0, covered_s = 0;
    for (size_t i = 0; i < plots->width; i++) {
        const struct strip_column *own = &strip->columns[i];
        if (own->covered_s <= 0)
            continue;
        figure_s += own->figure_s;
        covered_s += fmin(own->covered_s, column_s);
        double figure =
            plot->is_level ? own->highest : own->figure_s / fmin(own->covered_s, column_s);
        struct plot_column *all = &plot->columns[i];
        all->min = all->ranks++ ? fmin(all->min, figure) : figure;
        all->max = fmax(all->max, figure);
        all->sum += figure;
    }
    if (covered_s > 0)
        add_rank(plot, (struct plot_extreme){figure_s / covered_s, strip->rank});
    memset(strip->columns, 0, plots->width * sizeof *strip->columns);
}

static int add_chunk(struct plots *plots, struct strip *strip, sqlite3_stmt *row)
{
    size_t plot = plot_of(plots, strip->plot, row);
    int64_t rank = sqlite3_column_int64(row, RANK);
    if (plot != strip->plot || rank != strip->rank)
        end_strip(plots, strip);
    *strip = (struct strip){rank, plot, true, strip->columns};
    plots->list.items[plot].is_estimate |= sqlite3_column_int(row, ESTIMATED) != 0;

    struct chunk chunk;
    const unsigned char *bytes = sqlite3_column_blob(row, POINTS);
    if (!chunk_unpack(&chunk, bytes, (size_t)sqlite3_column_bytes(row, POINTS)))
        return -1;
    double start = sqlite3_column_double(row, START);
    for (size_t i = 0; i < chunk.count; start += (double)chunk.points[i++].steps)
        add_point(plots, strip, start / POINT_STEPS_PER_S, chunk.points[i]);
    return 0;
}

static int by_name(const void *one, const void *other)
{
    const struct plot *a = one, *b = other;
    int order = strcmp(a->kind, b->kind);
    return order ? order : strcmp(a->metric, b->metric);
}

int plots_read(struct plots *plots, struct request *request, const char *chunks)
{
    AUTO_FREE char *sql = must_format("SELECT rank, metric, kind, unit, is_level, start, points, "
                                      "estimated FROM (%s) ORDER BY kind, metric, rank",
                                      chunks);
    AUTO_WALK struct walk *walk =
        request_walk(request, (struct walk_query){sql, WALK_WHOLE_RANKS, NULL});
    if (!walk)
        return -1;
    AUTO_FREE struct strip_column *columns = must_calloc(plots->width, sizeof *columns);
    struct strip strip = {.columns = columns};
    for (sqlite3_stmt *row; (row = walk_next(walk));) {
        if (add_chunk(plots, &strip, row) == 0)
            continue;
        AUTO_FREE char *warning = must_format("a time series of rank %" PRId64
                                              " is damaged, and some points are left out",
                                              strip.rank);
        texts_add_once(&request->warnings, warning);
    }
    end_strip(plots, &strip);
    if (plots->list.count > 0)
        qsort(plots->list.items, plots->list.count, sizeof(struct plot), by_name);
    return request_check_walk(request, walk);
}

int plots_read_end(struct request *request, double *end_s)
{
    const char *sql =
        "SELECT max(end_s) FROM (SELECT max(start) AS start, points FROM packed_series"
        " GROUP BY rank, kind, metric) AS last, unpack_points(last.start, last.points)";
    AUTO_WALK struct walk *walk = request_walk(request, (struct walk_query){sql, WALK_ANY, NULL});
    if (!walk)
        return -1;
    *end_s = 0;
    for (sqlite3_stmt *row; (row = walk_next(walk));)
        *end_s = fmax(*end_s, sqlite3_column_double(row, 0));
    return request_check_walk(request, walk);
}

static int place_of(const struct plot *plot)
{
    static const char *const first[] = {"cpu_s", "mpi_s",     "messages",
                                        "bytes", "rss_bytes", "heap_bytes"};
    int place = 0;
    if (strcmp(plot->kind, "process") != 0)
        return (int)LENGTH(first) + (strcmp(plot->kind, "region") == 0);
    while (place + 1 < (int)LENGTH(first) && strcmp(first[place], plot->metric) != 0)
        place++;
    return place;
}

static int by_kind_and_weight(const void *one, const void *other)
{
    const struct plot *a = one, *b = other;
    if (place_of(a) != place_of(b))
        return place_of(a) - place_of(b);
    if (strcmp(a->kind, "region") == 0 && a->sum != b->sum)
        return a->sum > b->sum ? -1 : 1;
    return strcmp(a->metric, b->metric);
}

void plots_sort(struct plots *plots)
{
    qsort(plots->list.items, plots->list.count, sizeof(struct plot), by_kind_and_weight);
}

void plots_clear(struct plots *plots)
{
    for (size_t i = 0; i < plots->list.count; i++) {
        struct plot *plot = &plots->list.items[i];
        free(plot->metric);
        free(plot->kind);
        free(plot->unit);
        free(plot->columns);
    }
    free(plots->list.items);
}
