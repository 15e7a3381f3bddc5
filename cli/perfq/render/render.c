#include "cli/perfq/render/render.h"

#include <string.h>

#include "cli/perfq/render/format.h"
#include "cli/perfq/render/output.h"

static const struct format_methods *const formats[] = {
    [FORMAT_TABLE] = &table_format,
    [FORMAT_CSV] = &csv_format,
    [FORMAT_JSON] = &json_format,
};

static void show_column(struct renderer *renderer, size_t source, unsigned without_flags)
{
    struct column column = renderer->rendering.columns.items[source];
    column.flags &= ~without_flags;
    *array_push(&renderer->columns) = column;
    *array_push(&renderer->sources) = source;
}

static void show_usual_columns(struct renderer *renderer)
{
    const struct rendering *rendering = &renderer->rendering;
    unsigned wanted = rendering->format == FORMAT_TABLE ? IN_TABLE : IN_DATA;
    for (size_t i = 0; i < rendering->columns.count; i++) {
        if (rendering->columns.items[i].flags & wanted)
            show_column(renderer, i, 0);
    }
}

static int show_picked_columns(struct renderer *renderer, struct error *error)
{
    AUTO_FREE char *names = must_strdup(renderer->rendering.picked);
    for (char *rest = names; rest;) {
        int source = columns_find(renderer->rendering.columns, strsep(&rest, ","), error);
        if (source < 0)
            return -1;
        show_column(renderer, (size_t)source, SPARE | IF_ANY);
    }
    return 0;
}

struct renderer *renderer_create(struct rendering rendering, struct error *error)
{
    AUTO_RENDERER struct renderer *renderer = must_calloc(1, sizeof *renderer);
    renderer->rendering = rendering;
    if (!rendering.picked)
        show_usual_columns(renderer);
    else if (show_picked_columns(renderer, error) < 0)
        return NULL;
    renderer->cells = must_calloc(renderer->columns.count + 1, sizeof *renderer->cells);
    return TAKE(renderer);
}

void renderer_destroy(struct renderer *renderer)
{
    if (!renderer)
        return;
    free(renderer->columns.items);
    free(renderer->sources.items);
    free(renderer->cells);
    texts_clear(&renderer->kept);
    free(renderer);
}

bool renderer_add(struct renderer *renderer, const struct cell *cells)
{
    const struct format_methods *format = formats[renderer->rendering.format];
    if (renderer->rows == renderer->rendering.limit) {
        /* Only a table says how many there were. */
        renderer->rows_left_out++;
        return format == &table_format;
    }
    /* Not earlier, so that a query that fails at once prints nothing. */
    if (renderer->rows == 0)
        format->begin(renderer);
    for (size_t i = 0; i < renderer->columns.count; i++)
        renderer->cells[i] = cells[renderer->sources.items[i]];
    format->row(renderer);
    renderer->rows++;
    return !output_failed();
}

bool renderer_shows(const struct renderer *renderer, size_t column)
{
    for (size_t i = 0; i < renderer->sources.count; i++) {
        if (renderer->sources.items[i] == column)
            return true;
    }
    return false;
}

void renderer_leave_out(struct renderer *renderer, int64_t rows)
{
    renderer->rows_left_out += rows;
}

bool renderer_fits(const struct renderer *renderer)
{
    return table_full_width(renderer) <= output_width();
}

void renderer_finish(struct renderer *renderer, json_t *beside)
{
    const struct format_methods *format = formats[renderer->rendering.format];
    if (renderer->rows == 0)
        format->begin(renderer);
    if (format->end)
        format->end(renderer, beside);
    output_failed();
}
