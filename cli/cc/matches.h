/* How a build remembers which rules matched: the plugin lists them in a section of each object,
 * and the linker joins the lists. So it holds for parallel, partial and cached builds alike. */
#pragma once

#include <inttypes.h>

/* It holds a string for each rule, and is not loaded with the program. */
#define MATCHES_SECTION ".perfd.matches"

/* The rule's identity, and 1 or 0 for whether it matched in that object. */
#define MATCHES_FORMAT "%016" PRIx64 " %d"
