#include "cli/perfq/html/packed.h"

#include <stdlib.h>

/* Neither run of 32 letters has one that JSON or HTML would have to escape. */
static const char last_letters[] = "0123456789ABCDEFGHIJKLMNOPQRSTUV";
static const char other_letters[] = "_`abcdefghijklmnopqrstuvwxyz{|}~";

void packed_add(struct packed *packed, int64_t number)
{
    uint64_t rest = number > 0 ? (uint64_t)number : 0;
    for (; rest >= 32; rest >>= 5)
        *array_push(packed) = other_letters[rest & 31];
    *array_push(packed) = last_letters[rest];
}

json_t *packed_json(const struct packed *packed)
{
    return json_stringn_nocheck(packed->count ? packed->items : "", packed->count);
}

void packed_clear(struct packed *packed)
{
    free(packed->items);
    *packed = (struct packed){0};
}
