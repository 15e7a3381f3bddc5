#include "agent/groups/io/count.h"

#include <sys/param.h>

#include "agent/core/tally.h"

struct arena_tally *perfd_files_tally(file_id file, enum tally_kind kind)
{
    struct region *name = file ? files_region(file) : NULL;
    if (!name)
        return NULL;
    struct arena_tally **ledger = perfd_ledger_own(LEDGER_FILES);
    struct arena_tally *tally = ledger ? ledger[io_key(file, kind)] : NULL;
    if (!tally &&
        (!ledger || !(tally = perfd_ledger_add(ledger, io_key(file, kind), kind, 0, name))))
        tables_count_loss(LOSS_FILE_CALLS);
    return tally;
}

uint64_t perfd_files_weigh_sample(file_id file, const struct arena_path *path, uint64_t ticks)
{
    struct arena_tally *tally = io_tally(file, TALLY_FILE_OTHERS);
    if (tally && !tally->values[FILE_IS_ESTIMATE])
        tally_set(tally, FILE_IS_ESTIMATE, 1);
    uint64_t gap = path->sample_at - MIN(path->sample_at, path->extras.untimed_calls);
    return ticks + gap * (ticks - MIN(ticks, tables.header->costs.inner / ARENA_COST_CALLS));
}
