#include "cli/perfq/series/draw.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "cli/perfq/render/output.h"
#include "cli/perfq/render/width.h"

#define USUAL_WIDTH 100
#define MOST_WIDTH 200
#define LEAST_COLUMNS 16
#define FIGURE_WIDTH 11
#define CHART_ROWS 8
#define MOST_REGIONS 6 /* in the overview */

static const char *const eighths[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

static size_t page_width(void)
{
    return output_width() == SIZE_MAX ? USUAL_WIDTH : MIN(output_width(), MOST_WIDTH);
}

static size_t name_width(void)
{
    return MAX(page_width() / 4, 10);
}

static size_t width_beside(size_t taken)
{
    return MAX(page_width(), taken + LEAST_COLUMNS) - taken;
}

size_t draw_overview_width(void)
{
    return width_beside(name_width() + 1 + (size_t)2 * (FIGURE_WIDTH + 1));
}

size_t draw_charts_width(void)
{
    return width_beside(FIGURE_WIDTH + 2);
}

static const char *spell_rate(double rate, struct spelling *room)
{
    static const char *const prefixes[] = {"", " k", " M", " G", " T", " P"};
    size_t prefix = 0;
    for (; rate >= 999.5 && prefix + 1 < LENGTH(prefixes); prefix++)
        rate /= 1000;
    snprintf(room->text, sizeof room->text, "%.3g%s/s", rate, prefixes[prefix]);
    return room->text;
}

static const char *spell_figure(const struct plot *plot, double figure, struct spelling *room)
{
    if (strcmp(plot->unit, "s") == 0)
        return cell_for_people(cell_real(100 * figure), COLUMN_PERCENT, room);
    if (strcmp(plot->unit, "bytes") != 0)
        return spell_rate(figure, room);
    snprintf(room->text, sizeof room->text, "%s%s", SPELL(cell_real(figure), COLUMN_BYTES),
             plot->is_level ? "" : "/s");
    return room->text;
}

#define FIGURE(plot, figure) spell_figure(plot, figure, &(struct spelling){{0}})

static const char *spell_time(double seconds, struct spelling *room)
{
    bool in_hours = seconds >= 7200, in_minutes = seconds >= 600;
    snprintf(room->text, sizeof room->text, "%.3g %s",
             seconds / (in_hours     ? 3600
                        : in_minutes ? 60
                                     : 1),
             in_hours     ? "h"
             : in_minutes ? "min"
                          : "s");
    return room->text;
}

#define TIME(seconds) spell_time(seconds, &(struct spelling){{0}})

static void print_axis(const struct plots *plots)
{
    int used = printf("%s", TIME(plots->from_s));
    printf(" %*s", MAX((int)plots->width - used - 1, 0), TIME(plots->to_s));
}

static void print_name(const char *name)
{
    AUTO_FREE char *printable = utf8_printable(name);
    AUTO_FREE char *shown = utf8_shorten(printable, name_width());
    printf("%s%*s", shown, (int)(name_width() + 1 - utf8_width(shown)), "");
}

static double mean_of(const struct plot_column *column)
{
    return column->sum / (double)column->ranks;
}

static double spread_of(const struct plot_column *column)
{
    return column->max - column->min;
}

static double highest(const struct plots *plots, const struct plot *plot)
{
    double top = 0;
    for (size_t i = 0; i < plots->width; i++)
        top = fmax(top, plot->columns[i].max);
    return top;
}

static void print_line(const struct plots *plots, const struct plot *plot,
                       double (*figure_of)(const struct plot_column *))
{
    double top = highest(plots, plot);
    for (const struct plot_column *at = plot->columns; at < plot->columns + plots->width; at++) {
        if (!at->ranks)
            putchar(' ');
        else if (figure_of(at) <= top / 100)
            fputs("·", stdout);
        else
            fputs(eighths[MIN(MAX(lround(8 * figure_of(at) / top), 1), 8)], stdout);
    }
}

static void print_lines(const struct plots *plots, const struct plot *plot, int64_t all_ranks)
{
    print_name(plot->metric);
    print_line(plots, plot, mean_of);
    AUTO_FREE char *mean = must_format("%s%s", plot->is_estimate ? "~" : "",
                                       FIGURE(plot, plot->sum / (double)plot->ranks));
    printf(" %*s %*s\n", FIGURE_WIDTH, mean, FIGURE_WIDTH, FIGURE(plot, plot->peak.figure));
    if (plot->ranks == 1 && all_ranks == 1)
        return;
    output_style(STYLE_DIM);
    if (plot->ranks > 1) {
        print_name("  spread");
        print_line(plots, plot, spread_of);
    }
    if (plot->ranks < all_ranks)
        printf("  on %lld of %lld ranks", (long long)plot->ranks, (long long)all_ranks);
    output_style(STYLE_PLAIN);
    putchar('\n');
}

void draw_overview(struct plots *plots)
{
    plots_sort(plots);
    output_style(STYLE_BOLD);
    print_name("Metric");
    print_axis(plots);
    printf(" %*s %*s", FIGURE_WIDTH, "Mean", FIGURE_WIDTH, "Peak");
    output_style(STYLE_PLAIN);
    putchar('\n');

    size_t regions = 0;
    bool has_estimates = false;
    int64_t all_ranks = 0;
    for (size_t i = 0; i < plots->list.count; i++)
        all_ranks = MAX(all_ranks, plots->list.items[i].ranks);
    for (const struct plot *plot = plots->list.items; plot < plots->list.items + plots->list.count;
         plot++) {
        if (!plot->ranks || (strcmp(plot->kind, "region") == 0 && ++regions > MOST_REGIONS))
            continue;
        print_lines(plots, plot, all_ranks);
        has_estimates |= plot->is_estimate;
    }
    putchar('\n');
    if (has_estimates)
        output_line(STYLE_DIM, "~ has estimated times, from throttling.");
    if (regions > MOST_REGIONS)
        output_line(STYLE_DIM, "Left out: %zu lighter region%s (see: --format csv).",
                    regions - MOST_REGIONS, plural((int64_t)(regions - MOST_REGIONS)));
    output_line(STYLE_DIM,
                "%sTimes are shares of wall time, and a region's is exclusive. For a "
                "closer look: --metric NAME",
                all_ranks > 1 ? "A line is the mean over the ranks; its spread, the highest rank "
                                "less the lowest, has the same scale. "
                              : "");
}

/* `row` counts from 0 at the bottom; figures are in rows. */
static const char *chart_cell(const struct plot_column *column, double per_row, int row,
                              bool has_spread)
{
    double middle = (row + 0.5) * per_row;
    if (!column->ranks || per_row <= 0)
        return " ";
    if (has_spread && column->max >= middle)
        return column->min >= middle ? "█" : mean_of(column) >= middle ? "▓" : "░";
    long filled = lround(8 * (column->max / per_row - row));
    if (!has_spread && filled > 0)
        return eighths[MIN(filled, 8)];
    return lround(column->peak / per_row) == row + 1 ? "·" : " ";
}

static void print_extremes(const struct plot *plot)
{
    if (plot->ranks > 1)
        output_line(STYLE_PLAIN, "Mean %s, from %s on rank %lld to %s on rank %lld.",
                    FIGURE(plot, plot->sum / (double)plot->ranks), FIGURE(plot, plot->least.figure),
                    (long long)plot->least.rank, FIGURE(plot, plot->most.figure),
                    (long long)plot->most.rank);
    else
        output_line(STYLE_PLAIN, "Mean %s.", FIGURE(plot, plot->sum));
    if (plot->peak.figure > 0)
        output_line(STYLE_PLAIN, "Peak %s, on rank %lld by %s.", FIGURE(plot, plot->peak.figure),
                    (long long)plot->peak.rank, TIME(plot->peak_time_s));
}

static void draw_chart(const struct plots *plots, const struct plot *plot)
{
    double per_row = fmax(highest(plots, plot), plot->peak.figure) / CHART_ROWS;
    output_line(STYLE_BOLD, "%s%s", plot->metric, plot->is_estimate ? " (estimated)" : "");
    for (int row = CHART_ROWS - 1; row >= 0; row--) {
        bool is_marked = (row + 1) % (CHART_ROWS / 2) == 0;
        printf("%*s %s", FIGURE_WIDTH, is_marked ? FIGURE(plot, (row + 1) * per_row) : "",
               is_marked ? "┤" : "│");
        for (size_t i = 0; i < plots->width; i++)
            fputs(chart_cell(&plot->columns[i], per_row, row, plot->ranks > 1), stdout);
        putchar('\n');
    }
    printf("%*s", FIGURE_WIDTH + 2, "");
    print_axis(plots);
    putchar('\n');
    print_extremes(plot);
    putchar('\n');
}

void draw_charts(const struct plots *plots)
{
    bool has_spread = false;
    for (size_t i = 0; i < plots->list.count; i++) {
        if (plots->list.items[i].ranks)
            draw_chart(plots, &plots->list.items[i]);
        has_spread |= plots->list.items[i].ranks > 1;
    }
    output_line(STYLE_DIM, "%s· a peak that is briefer than a column.",
                has_spread ? "█ up to the lowest rank, ▓ to the mean, ░ to the highest; " : "");
}
