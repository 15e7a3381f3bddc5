/* The strings of an archive's definitions, each written once, just before its first use. */
#pragma once

#include <otf2/otf2.h>

#include "support/map.h"

struct definer {
    OTF2_GlobalDefWriter *writer;
    struct map strings;
};

/* NULL is the empty string. Control characters are replaced, since tools print names as they are.
 */
OTF2_StringRef definer_string(struct definer *definer, const char *text);
