/* GCC's own headers, in the order that they need, and what they lack. */
#pragma once

#define INCLUDE_STRING
#define INCLUDE_VECTOR
#include <gcc-plugin.h>

#include <tree.h>

#include <context.h>
#include <gimple.h>
#include <ssa.h>
#include <tree-pass.h>

#include <attribs.h>
#include <cfgloop.h>
#include <cgraph.h>
#include <except.h>
#include <fold-const.h>
#include <gimple-iterator.h>
#include <langhooks.h>
#include <tree-cfg.h>
#include <tree-eh.h>
#include <tree-into-ssa.h>
#include <tree-pretty-print.h>

#undef ALWAYS_INLINE /* support/macros.h has its own */

inline void add_attribute(tree declaration, const char *name, tree value = NULL_TREE)
{
    tree &attributes = DECL_ATTRIBUTES(declaration);
    attributes = tree_cons(get_identifier(name), value, attributes);
}

inline bool name_starts_with(tree declaration, const char *start)
{
    tree name = DECL_NAME(declaration);
    return name && strncmp(IDENTIFIER_POINTER(name), start, strlen(start)) == 0;
}
