/* Which tables of a node's file the engine keeps, and under what names. */
#pragma once

#include <stdbool.h>

#include "cli/perfq/engine/engine.h"

#define KEPT_TABLES 14

struct kept_table {
    const char *name, *in_file;
    const char *joins, *more; /* give the columns that the file's table, called `own`, lacks */
    bool is_detail;           /* reports read it only for the ranks that are selected */
};

/* The first has a row for each file. */
extern const struct kept_table kept_tables[KEPT_TABLES];

/* A table's columns in the engine, without those that place a row: user, upload, node_file, ordinal
 * and outdated. They last as long as the engine. */
struct kept_columns {
    const char *names[ENGINE_MOST_COLUMNS];
    char types[ENGINE_MOST_COLUMNS + 1];
    size_t count;
};

int kept_columns_read(struct kept_columns *columns, const struct engine *engine,
                      const struct kept_table *table, struct error *error);

/* Their names, in backquotes and parted by commas. The caller frees it. */
char *kept_columns_text(const struct kept_columns *columns);
