/* One run's rows in the engine. A table is fetched when it is first read, and kept in a temporary
 * file. */
#pragma once

#include "cli/perfq/engine/history.h"
#include "sql/read/merge.h"

struct pulled;

/* The engine must outlive it. NULL on failure. */
struct pulled *pulled_create(struct engine *engine, const struct run *run,
                             const struct history_entry *entry, struct error *error);
void pulled_destroy(struct pulled *pulled);

/* From now on, detail is fetched only for this part of the run. No rows may be in use. */
void pulled_select(struct pulled *pulled, struct merge_scope scope);

const struct kept_columns *pulled_columns(const struct pulled *pulled, size_t table);

/* How many rows of the table the average file has. */
int64_t pulled_usual_rows(const struct pulled *pulled, size_t table);

/* The numbers of the run's files. */
size_t pulled_file_count(const struct pulled *pulled);
int64_t pulled_file(const struct pulled *pulled, size_t index);
bool pulled_has_file(const struct pulled *pulled, int64_t file);

/* One file's rows of a table, in their order. All zeros is empty. */
struct pulled_rows {
    ARRAY(struct wire_value) values;
    ARRAY(const struct wire_value *) rows; /* each has the values of pulled_columns */
};

int pulled_read(struct pulled *pulled, size_t table, int64_t file, struct pulled_rows *rows);
void pulled_rows_clear(struct pulled_rows *rows);

/* Fails if any read has. So do all reads after that, since a part would pass for the run. */
int pulled_check(const struct pulled *pulled, struct error *error);
