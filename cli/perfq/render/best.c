#include "cli/perfq/render/best.h"

#include <string.h>

struct best best_start(size_t width, struct sort sort, size_t room)
{
    return (struct best){.width = width, .room = room, .sort = sort};
}

static bool beats(const struct best *best, const struct cell *cells, size_t place)
{
    int by = best->sort.column;
    return by >= 0 &&
           cell_compare(cells[by], best->rows.items[place].cells[by], best->sort.downwards) < 0;
}

static void drop_last(struct best *best)
{
    struct cell *cells = best->rows.items[--best->rows.count].cells;
    for (size_t i = 0; i < best->width; i++)
        cell_free(cells[i]);
    free(cells);
}

void best_add(struct best *best, const struct cell *cells, int64_t number)
{
    if (best->rows.count == best->room) {
        if (best->room == 0 || !beats(best, cells, best->room - 1))
            return;
        drop_last(best);
    }
    size_t place = 0;
    for (size_t end = best->rows.count; place < end;) {
        size_t middle = (place + end) / 2;
        if (beats(best, cells, middle))
            end = middle;
        else
            place = middle + 1;
    }
    struct best_row *last = array_push(&best->rows), *row = &best->rows.items[place];
    memmove(row + 1, row, (size_t)(last - row) * sizeof *row);
    *row = (struct best_row){number, must_calloc(best->width, sizeof *cells)};
    for (size_t i = 0; i < best->width; i++)
        row->cells[i] = cell_copy(cells[i]);
}

void best_render(const struct best *best, struct renderer *renderer, int64_t rows)
{
    for (size_t i = 0; i < best->rows.count && renderer_add(renderer, best->rows.items[i].cells);)
        i++;
    renderer_leave_out(renderer, rows - (int64_t)best->rows.count);
}

void best_clear(struct best *best)
{
    while (best->rows.count > 0)
        drop_last(best);
    free(best->rows.items);
}
