#include "agent/mpi/awaiting.h"

#include "agent/core/tally.h"
#include "support/cleanup.h"

struct hint hints[4096];

COLD static struct arena_tally *add_row(struct thread *thread)
{
    KEEP_ERRNO;
    const struct arena_table *table = &tables.header->tables[ARENA_TALLIES];
    if (load_relaxed(&table->count) >= table->capacity)
        return NULL;
    tables_lock();
    struct arena_tally *row = tally_add(TALLY_AWAITED, thread->root, NULL);
    tables_unlock();
    return row;
}

bool awaiting_next_row(struct awaiting *list, uint64_t awaited)
{
    struct arena_tally **rows = mpi_of(list->thread)->awaited;
    if (list->rows == AWAITED_ROWS ||
        (!rows[list->rows] && !(rows[list->rows] = add_row(list->thread)))) {
        if (awaited && list->row)
            list->end[-1] = awaited_unknown(); /* it stands for all that do not fit */
        return false;
    }
    if (list->row)
        arena_update_end(&list->row->sequence);
    list->row = rows[list->rows++];
    list->next = list->row->values;
    list->end = list->next + TALLY_VALUES;
    arena_update_begin(&list->row->sequence);
    return true;
}
