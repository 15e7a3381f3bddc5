#include "cli/perfq/overhead.h"

#include <math.h>

#include "cli/perfq/render/cell.h"
#include "support/alloc.h"

struct overhead overhead_from_row(sqlite3_stmt *row)
{
    if (sqlite3_column_type(row, 0) == SQLITE_NULL)
        return (struct overhead){NAN, NAN, NAN, NAN};
    return (struct overhead){sqlite3_column_double(row, 0), sqlite3_column_double(row, 1),
                             sqlite3_column_double(row, 2), sqlite3_column_double(row, 3)};
}

char *overhead_text(const struct overhead *overhead)
{
    if (isnan(overhead->probe_s))
        return must_strdup("The cost of perfd's probes is missing: no rank has reported it.");
    double percent = overhead->elapsed_s > 0 ? 100 * overhead->probe_s / overhead->elapsed_s : 0;
    return must_format("perfd's probes took about %s of each rank (%s), at a measured %s for a "
                       "timed call and %s for one that was only counted.",
                       SPELL(cell_real(overhead->probe_s), COLUMN_DURATION),
                       SPELL(cell_real(percent), COLUMN_PERCENT),
                       SPELL(cell_real(overhead->timed_call_s), COLUMN_DURATION),
                       SPELL(cell_real(overhead->untimed_call_s), COLUMN_DURATION));
}

json_t *overhead_json(const struct overhead *overhead)
{
    if (isnan(overhead->probe_s))
        return json_null();
    return json_pack("{s:f, s:f, s:f}", "probe_s", overhead->probe_s, "timed_probe_s",
                     overhead->timed_call_s, "untimed_probe_s", overhead->untimed_call_s);
}
