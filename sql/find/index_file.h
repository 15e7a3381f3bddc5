/* An index: what a reader remembers of a store, in a file of the reader's own cache directory.
 * Nobody else reads it, and the store may be read-only or another user's. An index is only a
 * shortcut, so nothing here reports a failure. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "support/bytes.h"

/* The bytes that were last saved, aligned for any type. NULL unless they are whole, and were saved
 * by this very program with the same user and groups. `kind` is a word. The caller frees them. */
void *index_file_load(const char *store, const char *kind, size_t *size);

void index_file_save(const char *store, const char *kind, const struct bytes *bytes);
