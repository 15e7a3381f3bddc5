/* Adds up the nodes' rows of the same key on their way into a table, which spares SQLite a sort of
 * them all. The table may still get several rows for a key, so its readers group it too. */
#pragma once

#include "sql/read/node_rows.h"

struct fold {
    /* A character for each column: = is a part of the key, + a sum, < the least and > the most.
     * NULL passes every row on as it is. */
    const char *rule;
    sqlite3_stmt *insert;
    struct node_rows kept;
    struct map places; /* in `kept`, by the key's hash */
};

/* These fail if `insert` does. */
int fold_add(struct fold *fold, const struct node_rows *rows);
int fold_flush(struct fold *fold);

/* Finalizes `insert` too. */
void fold_clear(struct fold *fold);
