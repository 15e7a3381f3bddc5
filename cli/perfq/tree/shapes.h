/* Smaller trees of the same calls. They refer to the routines of `calls`, and fill an empty tree.
 */
#pragma once

#include "cli/perfq/tree/calls.h"

/* Which of a routine's callers is to be its parent: the one that was seen first, the one that was
 * seen last, or the one that called it most often. */
enum parent_rule {
    FIRST_PARENT,
    LAST_PARENT,
    MOST_FREQUENT,
};

/* Each routine once, with its totals. One that the rule would put beneath itself stays with its
 * first caller. */
void shape_by_parent(struct tree *tree, const struct calls *calls, enum parent_rule rule);

/* Each routine beneath each of its callers, but with its own callees only the first time. */
void shape_hierarchy(struct tree *tree, const struct calls *calls);
