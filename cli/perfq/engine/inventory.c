#include "cli/perfq/engine/inventory.h"

#include <string.h>
#include <sys/param.h>

#include "cli/perfq/engine/receipts.h"
#include "support/hash.h"

/* Keeps a clock that is far off within 64 bits. */
static int64_t microseconds(double moment)
{
    return (int64_t)(MAX(0, MIN(moment, 1e12)) * 1e6);
}

static uint64_t key_of(const struct run *run)
{
    return hash_text(hash_number(hash_text(HASH_START, run->user), strlen(run->user)), run->job);
}

static int last_line(const struct inventory *inventory, const struct run *run)
{
    const void *place = map_get(&inventory->last, key_of(run));
    return place ? map_int_of(place) : -1;
}

void inventory_add(struct inventory *inventory, const struct run *run,
                   const struct history_entry *entry)
{
    const struct inventory_line line = {
        must_strdup(entry->run_key), run->start,   run->updated,
        run->ranks_reported,         entry->began, entry->version,
        last_line(inventory, run),
    };
    must_put(&inventory->last, key_of(run), map_value_of((int)inventory->lines.count));
    *array_push(&inventory->lines) = line;
}

static int take_run(const struct run *run, const struct history_entry *entry, void *context,
                    struct error *error)
{
    (void)error;
    inventory_add(context, run, entry);
    return 0;
}

int inventory_read(struct inventory *inventory, struct engine *engine, const char *user,
                   const char *job, struct error *error)
{
    AUTO_FREE char *who = wire_quote(user, '\''), *what = wire_quote(job ? job : "", '\'');
    AUTO_FREE char *condition =
        must_format("user = %s%s%s", who, job ? " AND job = " : "", job ? what : "");
    texts_add(&inventory->users, "%s", user);
    if (receipts_read(engine, condition, &inventory->receipts, error) < 0)
        return -1;
    return history_each(engine, condition, true, take_run, inventory, error);
}

/* A node that publishes late can move a run's start, so a run is known by its key and by a time
 * that overlaps. */
bool inventory_wants(const struct inventory *inventory, const struct run *run,
                     struct history_entry *entry)
{
    entry->began = microseconds(run->start);
    entry->version = microseconds(run->updated);
    for (int at = last_line(inventory, run); at >= 0; at = inventory->lines.items[at].earlier) {
        const struct inventory_line *line = &inventory->lines.items[at];
        if (strcmp(line->run_key, entry->run_key) != 0 ||
            (line->start != run->start &&
             (run->start > line->updated || line->start > run->updated)))
            continue;
        entry->began = line->began;
        entry->version = MAX(entry->version, line->version + 1);
        return run->ranks_reported > line->ranks_reported ||
               (run->ranks_reported == line->ranks_reported && run->updated > line->updated);
    }
    return true;
}

void inventory_clear(struct inventory *inventory)
{
    for (size_t i = 0; i < inventory->lines.count; i++)
        free(inventory->lines.items[i].run_key);
    free(inventory->lines.items);
    map_clear(&inventory->last);
    map_clear(&inventory->receipts);
    texts_clear(&inventory->users);
}
