/* Long lists of whole numbers as text, at about half the size of JSON. page/unpack.js reads it.
 * A number is its groups of five bits, lowest first, each as one letter. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "support/alloc.h"

/* All zeros is an empty list. */
struct packed {
    char *items;
    size_t count, capacity;
};

/* A negative number counts as 0. */
void packed_add(struct packed *packed, int64_t number);

json_t *packed_json(const struct packed *packed);

void packed_clear(struct packed *packed);
