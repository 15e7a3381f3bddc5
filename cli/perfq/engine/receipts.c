#include "cli/perfq/engine/receipts.h"

#include <inttypes.h>
#include <string.h>

void receipts_put(struct bytes *insert, const struct run *run, const struct history_entry *entry)
{
    static const char head[] = "INSERT INTO receipts (user, job, alias, id) FORMAT RowBinary\n";
    if (insert->count == 0)
        bytes_add(insert, head, strlen(head));
    wire_put_text(insert, run->user);
    wire_put_text(insert, run->job);
    wire_put_text(insert, entry->alias);
    wire_put_integer(insert, 'i', (int64_t)history_id(run, entry));
}

/* Equal sums cancel. */
static int take_sum(const struct wire_value *row, void *context, struct error *error)
{
    (void)error;
    uint64_t *sums = context;
    sums[(uint64_t)row[0].integer % HISTORY_PERIODS] ^= (uint64_t)row[1].integer;
    return 0;
}

/* Ids are compared one by one only in the periods whose sums differ, as they also do after a push
 * that was killed or repeated. */
static int find_periods(struct engine *engine, const char *condition, struct texts *periods,
                        struct error *error)
{
    static const char *const tables[] = {"receipts", "runs"};
    AUTO_FREE uint64_t *sums = must_calloc(HISTORY_PERIODS, sizeof *sums);
    for (size_t i = 0; i < LENGTH(tables); i++) {
        AUTO_FREE char *sql = must_format("SELECT toInt64(bitShiftRight(id, %d)) AS period, "
                                          "sum(id) FROM %s WHERE %s GROUP BY period",
                                          HISTORY_HASH_BITS, tables[i], condition);
        if (engine_select(engine, sql, "ii", take_sum, sums, error) < 0)
            return -1;
    }
    for (int i = 0; i < HISTORY_PERIODS; i++) {
        if (sums[i])
            texts_add(periods, "%d", i);
    }
    return 0;
}

static int take_receipt(const struct wire_value *row, void *ids, struct error *error)
{
    (void)error;
    must_put(ids, (uint64_t)row[0].integer, map_value_of(0));
    return 0;
}

int receipts_read(struct engine *engine, const char *condition, struct map *ids,
                  struct error *error)
{
    AUTO_FREE char *sql = must_format("SELECT id FROM receipts WHERE %s", condition);
    return engine_select(engine, sql, "i", take_receipt, ids, error);
}

static int take_run(const struct wire_value *row, void *owed, struct error *error)
{
    (void)error;
    map_remove(owed, (uint64_t)row[0].integer);
    return 0;
}

int receipts_find_lost(struct engine *engine, const char *condition, struct ids *lost,
                       struct error *error)
{
    AUTO_TEXTS struct texts periods = {0};
    if (find_periods(engine, condition, &periods, error) < 0)
        return -1;
    if (periods.count == 0)
        return 0;
    AUTO_FREE char *list = texts_join(&periods, ", ", SIZE_MAX);
    AUTO_FREE char *suspect =
        must_format("(%s) AND bitShiftRight(id, %d) IN (%s)", condition, HISTORY_HASH_BITS, list);
    AUTO_FREE char *runs = must_format("SELECT id FROM runs WHERE %s", suspect);
    CLEANUP(map_clear) struct map owed = {0};
    /* In this order, a run that is pushed meanwhile does not look lost. */
    if (receipts_read(engine, suspect, &owed, error) < 0 ||
        engine_select(engine, runs, "i", take_run, &owed, error) < 0)
        return -1;
    MAP_FOREACH (slot, &owed)
        *array_push(lost) = slot->key;
    return 0;
}

static int take_name(const struct wire_value *row, void *names, struct error *error)
{
    (void)error;
    texts_add(names, ", such as one of job %s of %s", row[0].text, row[1].text);
    return 0;
}

int receipts_check(struct engine *engine, const char *condition, struct error *error)
{
    AUTO_IDS struct ids lost = {0};
    if (receipts_find_lost(engine, condition, &lost, error) < 0)
        return -1;
    if (lost.count == 0)
        return 0;
    AUTO_TEXTS struct texts names = {0};
    AUTO_FREE char *sql =
        must_format("SELECT job, user FROM receipts WHERE id = %" PRIu64, lost.items[0]);
    if (engine_select(engine, sql, "tt", take_name, &names, error) < 0)
        return -1;
    return error_set(error,
                     "the engine at %s has lost %zu of the runs that were pushed%s; push them "
                     "again, or give them up (see: perfq push --forget-lost)",
                     engine_url(engine), lost.count, names.count > 0 ? names.items[0] : "");
}
