#include "cli/perfq/sorter.h"

int sorter_init(struct sorter *sorter, struct request *request, const struct listing *listing)
{
    const char *sort = request->options.sort;
    if (sort && columns_read_sort(listing->columns, sort, &sorter->sort, &request->error) < 0)
        return request_misused(request);
    return lister_init(&sorter->lister, request, listing);
}

bool sorter_add(struct sorter *sorter, const struct cell *cells)
{
    if (!sorter->lister.request->options.sort)
        return renderer_add(sorter->lister.renderer, cells);
    for (size_t i = 0; i < sorter->lister.listing->columns.count; i++)
        *array_push(&sorter->kept) = cell_copy(cells[i]);
    return true;
}

static int compare(const void *left, const void *right, void *context)
{
    const struct sort *sort = context;
    const struct cell *a = *(struct cell *const *)left, *b = *(struct cell *const *)right;
    int order = cell_compare(a[sort->column], b[sort->column], sort->downwards);
    return order ? order : (a > b) - (a < b);
}

void sorter_finish_with(struct sorter *sorter, json_t *more)
{
    size_t width = sorter->lister.listing->columns.count, count = sorter->kept.count / width;
    AUTO_FREE struct cell **rows = must_calloc(count, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        rows[i] = &sorter->kept.items[i * width];
    qsort_r(rows, count, sizeof(void *), compare, &sorter->sort);
    for (size_t i = 0; i < count && renderer_add(sorter->lister.renderer, rows[i]);)
        i++;
    lister_finish(&sorter->lister, more);
}

void sorter_finish(struct sorter *sorter)
{
    sorter_finish_with(sorter, NULL);
}

void sorter_clear(struct sorter *sorter)
{
    for (size_t i = 0; i < sorter->kept.count; i++)
        cell_free(sorter->kept.items[i]);
    free(sorter->kept.items);
    lister_clear(&sorter->lister);
}
