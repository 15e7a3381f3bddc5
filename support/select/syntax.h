/* The lines of a selection file: sections, entries of lists, and commands. For select.c. */
#pragma once

#include "support/error.h"
#include "support/select/rule.h"

/* Starts as all zeros, but for the selection that takes the rules. */
struct syntax {
    struct selection *selection;
    const struct section *section; /* the open one, or NULL */
    int line, section_line;
};

/* Takes the next line, without its ending, and may change it. Errors do not name the line. */
int syntax_take_line(struct syntax *syntax, char *line, struct error *error);

/* Fails if a section is still open. */
int syntax_finish(const struct syntax *syntax, struct error *error);
