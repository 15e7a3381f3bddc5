/* An arena in few bytes, most of which matter: a list of pieces. Each is the number of a table, a
 * length in two bytes, and rows to append to that table. ARENA_TABLES stands for the header, which
 * is written over last. */
#pragma once

#include "proto/arena.h"
#include "support/bytes.h"

/* The caller frees it. */
struct arena_header *arena_from_text(const void *text, size_t text_size, size_t *size);

/* That of a rank with every kind of row. */
void arena_text_sample(struct bytes *text);

/* The same, and so many more of one thing. */
void arena_text_wide(struct bytes *text, unsigned paths);
void arena_text_deep(struct bytes *text, unsigned depth);
void arena_text_waiting(struct bytes *text, unsigned threads);
