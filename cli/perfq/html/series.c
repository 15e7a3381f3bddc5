#include <math.h>

#include "cli/perfq/html/parts.h"
#include "cli/perfq/series/plot.h"

#define COLUMNS_OF_PLOT 240
#define MOST_PLOTS 32

/* Four digits are more than a chart shows. */
static json_t *figure_json(double figure)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.3e", isfinite(figure) ? figure : 0);
    return json_real(strtod(digits, NULL));
}

static json_t *column_json(const struct plot_column *column)
{
    if (column->ranks == 0)
        return json_null();
    return json_pack("[o, o, o]", figure_json(column->min),
                     figure_json(column->sum / (double)column->ranks), figure_json(column->max));
}

static json_t *extreme_json(struct plot_extreme extreme)
{
    return json_pack("{s:o, s:I}", "figure", figure_json(extreme.figure), "rank",
                     (json_int_t)extreme.rank);
}

static json_t *plot_json(const struct plot *plot)
{
    json_t *columns = json_array();
    for (size_t i = 0; i < COLUMNS_OF_PLOT; i++)
        json_array_append_new(columns, column_json(&plot->columns[i]));
    return json_pack("{s:o, s:o, s:o, s:b, s:b, s:I, s:o, s:o, s:o, s:o, s:o}", "metric",
                     value_of_text(plot->metric), "kind", value_of_text(plot->kind), "unit",
                     value_of_text(plot->unit), "is_level", plot->is_level, "estimated",
                     plot->is_estimate, "ranks", (json_int_t)plot->ranks, "mean",
                     figure_json(plot->sum / (double)plot->ranks), "least",
                     extreme_json(plot->least), "most", extreme_json(plot->most), "peak",
                     extreme_json(plot->peak), "columns", columns);
}

json_t *part_series(struct request *request, struct window window)
{
    double from_s = window_from_s(window), to_s = window_until_s(window), end_s;
    if (plots_read_end(request, &end_s) < 0)
        return NULL;
    if (end_s == 0)
        return value_missing("This run has published no time series.", NULL);
    if (from_s >= end_s)
        return value_missing("The series end before the time that --from names.", NULL);
    CLEANUP(plots_clear)
    struct plots plots = {from_s, fmin(to_s, end_s), COLUMNS_OF_PLOT, {0}};
    if (plots_read(&plots, request, "SELECT * FROM packed_series") < 0)
        return NULL;
    plots_sort(&plots);
    json_t *list = json_array();
    json_int_t left_out = 0;
    for (const struct plot *plot = plots.list.items; plot < plots.list.items + plots.list.count;
         plot++) {
        if (plot->ranks > 0 && json_array_size(list) < MOST_PLOTS)
            json_array_append_new(list, plot_json(plot));
        else
            left_out += plot->ranks > 0;
    }
    return json_pack("{s:f, s:f, s:o, s:I}", "from_s", plots.from_s, "to_s", plots.to_s, "plots",
                     list, "left_out", left_out);
}
