/* The user's compiler command, with what instruments and links the program added. */
#pragma once

#include "cli/cc/parts.h"
#include "cli/cc/word_list.h"
#include "support/select/select.h"

struct wishes {
    bool functions;
    const struct selection *selection; /* empty without a file */
    const char *selection_path;
};

/* A command that neither compiles nor links, such as configure's --version, stays as it is. What
 * this compiler cannot do is said on standard error, and the rest is done. */
int command_compose(word_list *command, char *const *given, const struct wishes *wishes,
                    const struct parts *parts, struct error *error);
