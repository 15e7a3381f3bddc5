/* The pieces that the page's data is made of. page/data.d.ts describes the whole. */
#pragma once

#include "cli/perfq/request.h"

#define VALUES_FLAGS (JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))

/* How many bytes it takes in the page. */
size_t value_size(const json_t *value);

/* A user's text as a table would show it: printable, and cut in the middle if it is very long. */
json_t *value_of_text(const char *text);

/* Sentences, which are never cut. */
json_t *value_of_prose(const char *text);
json_t *value_of_texts(const struct texts *texts);

json_t *value_of_column(sqlite3_stmt *row, int column);

/* In place of a part: why there is none, and the command that records it, which may be NULL. */
json_t *value_missing(const char *reason, const char *remedy);

/* A query's `columns`, as many of its `rows` as fit in `room` bytes, and how many are `left_out`.
 * NULL on failure. */
json_t *value_of_query(struct request *request, const char *sql, size_t room);
