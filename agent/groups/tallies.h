/* A group's figures beyond calls, time and bytes: agent/core/tally.h, from a group's library.
 *
 * These are for a call whose state is TRACED_HIDDEN or TRACED_OPEN. They keep errno. After fork the
 * rows are of no use: a library that keeps pointers to them must forget them in the child. */
#pragma once

#include "agent/core/tally.h"
#include "agent/groups/traced.h"

/* The one row of this kind and name for a path of the calling thread, added if need be. Once it is
 * there, no lock is taken. `name` may be NULL. NULL if there is no room. */
EXPORT struct arena_tally *
perfd_traced_tally_of(enum tally_kind kind, const struct arena_path *path, struct region *name);

/* With perfd_traced_lock held: tally_add. */
EXPORT struct arena_tally *
perfd_traced_tally_add(enum tally_kind kind, const struct arena_path *path, struct region *name);

/* Hold no lock: names_find_or_add, for a text such as a file's name. `group` must last, and is
 * compared by address. When there are too many, the name is "(other)". */
EXPORT struct region *perfd_traced_name(const char *text, size_t length, const char *group);

EXPORT void perfd_traced_count_loss(enum loss kind);
