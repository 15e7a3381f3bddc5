#include "agent/groups/io/count.h"

#include <sys/param.h>

#include "agent/core/tally.h"

struct arena_tally *perfd_files_tally(file_id file, enum tally_kind kind)
{
    struct region *name = file ? files_region(file) : NULL;
    if (!name)
        return NULL;
    struct ledger *ledger = perfd_ledger_own(LEDGER_FILES);
    struct arena_tally *tally = ledger ? ledger_get(ledger, io_key(file, kind)) : NULL;
    if (!tally &&
        (!ledger || !(tally = perfd_ledger_add(ledger, io_key(file, kind), kind, 0, name))))
        tables_count_loss(LOSS_FILE_CALLS);
    return tally;
}

uint64_t perfd_files_guess_ticks(file_id file, const struct arena_path *path)
{
    struct arena_tally *tally = io_tally(file, TALLY_FILE_OTHERS);
    if (unlikely(tally && !tally->values[FILE_IS_ESTIMATE] && path->sample_at))
        tally_set(tally, FILE_IS_ESTIMATE, 1);
    uint64_t mean = path->extras.sample_ticks / MAX(path->extras.samples, 1);
    return mean - MIN(mean, tables.header->costs.inner / ARENA_COST_CALLS);
}
