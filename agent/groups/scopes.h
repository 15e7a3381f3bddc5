/* Scopes: traced stretches of the program's own code, such as a parallel region or a task.
 *
 * Unlike a call, a scope may begin in one function and end in another. Each site has a region of
 * its own, and one that is entered while it is open counts as recursion. All of this keeps errno.
 */
#pragma once

#include "agent/groups/traced.h"

/* The region of a site, with the name, group and flags of `kind`. If the name ends in ": ", the
 * collector adds the site to it. NULL if the call is not to be recorded. Any thread may use it. */
EXPORT struct region *perfd_scope_region(const struct region *kind, uintptr_t site);

/* Returns its row, or NULL if it has none. `region` may be NULL. */
EXPORT struct arena_path *perfd_scope_begin(struct region *region);

/* The same in a thread that now works for another's row: each `member` of each `fork` has its own.
 */
EXPORT struct arena_path *perfd_scope_join(struct region *region, const struct arena_path *fork,
                                           uint32_t member);

/* Ends the innermost scope of that kind, if any, as of `ticks`; 0 stands for now. */
EXPORT void perfd_scope_end(const struct region *kind, uint64_t ticks);

/* Names the code that runs scopes. A call that seems to come from there gets its scope's site. */
EXPORT void perfd_scope_note_runner(struct code_range code);
