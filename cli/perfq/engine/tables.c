#include "cli/perfq/engine/tables.h"

#include <string.h>

#include "support/texts.h"

#define JOIN_PROCESS " CROSS JOIN process ON process.id = own.process"
#define JOIN_REGION " CROSS JOIN region ON region.id = own.region"
#define JOIN_EVENT " CROSS JOIN event ON event.id = own.event"

const struct kept_table kept_tables[] = {
    {"nodes", "node", "", "", false},
    {"ranks", "process", "", ", (SELECT name FROM node) AS node", false},
    {"losses", "loss", JOIN_PROCESS, ", rank", false},
    {"regions", "region", "", "", false},
    {"totals", "total", JOIN_REGION, ", name, \"group\"", false},
    {"paths", "path", JOIN_PROCESS JOIN_REGION, ", rank, name, \"group\"", true},
    {"peers", "peer", JOIN_PROCESS, ", rank", true},
    {"events", "event", "", "", false},
    {"rank_counts", "process_count", JOIN_PROCESS JOIN_EVENT, ", rank, name", false},
    {"path_counts", "path_count", JOIN_PROCESS JOIN_EVENT, ", rank, name", true},
    {"samplings", "sampling", JOIN_PROCESS, ", rank", false},
    {"sample_totals", "sample_total", "", "", false},
    {"functions", "sampled_function", "", "", false},
    /* By function only: lines and call stacks stay in the files. */
    {"samples", "sample",
     " CROSS JOIN sampling ON sampling.id = own.sampling AND kind = 0"
     " CROSS JOIN process ON process.id = sampling.process"
     " CROSS JOIN sampled_function AS code ON code.id = own.function",
     ", rank, name", true},
};

static bool places_row(const char *name)
{
    static const char *const names[] = {"user", "upload", "node_file", "ordinal", "outdated"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        if (strcmp(name, names[i]) == 0)
            return true;
    }
    return false;
}

int kept_columns_read(struct kept_columns *columns, const struct engine *engine,
                      const struct kept_table *table, struct error *error)
{
    *columns = (struct kept_columns){0};
    for (const struct engine_column *each = engine_columns(engine); each->name; each++) {
        if (strcmp(each->table, table->name) != 0 || places_row(each->name))
            continue;
        if (!each->type || strchr(each->name, '`') || columns->count == ENGINE_MOST_COLUMNS / 2)
            return error_set(error, "the table %s at %s has a column %s that is not perfd's",
                             table->name, engine_url(engine), each->name);
        columns->types[columns->count] = each->type;
        columns->names[columns->count++] = each->name;
    }
    if (columns->count == 0)
        return error_set(error, "the engine at %s lacks the table %s (see: perfq push --init)",
                         engine_url(engine), table->name);
    return 0;
}

char *kept_columns_text(const struct kept_columns *columns)
{
    AUTO_TEXTS struct texts names = {0};
    for (size_t i = 0; i < columns->count; i++)
        texts_add(&names, "`%s`", columns->names[i]);
    return texts_join(&names, ", ", SIZE_MAX);
}
