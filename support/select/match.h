/* What a selection says of a routine. Every rule that fits is marked as matched. */
#pragma once

#include "support/select/select.h"

enum routine_language {
    ROUTINE_C,
    ROUTINE_CXX,
    ROUTINE_FORTRAN
};

#define ROUTINE_SPELLINGS 3

struct routine {
    enum routine_language language;
    /* Its name, or as much of its signature as is known. A rule need fit only one; unused ones are
     * NULL. Where a rule gives a part that a spelling lacks, the other parts decide. */
    const char *spellings[ROUTINE_SPELLINGS];
    const char *file; /* NULL if unknown; the file lists then have no say */
};

struct verdict {
    bool is_timed;
    bool is_named;   /* the include list has its very name, not just a pattern that fits */
    int loop_levels; /* how many levels of its loops are timed; mostly 0 */
};

struct verdict selection_judge(struct selection *selection, const struct routine *routine);

/* What a list of routines says of a name that may be any text, such as a region's. */
bool selection_lists_name(struct selection *selection, enum rule_kind list, const char *name);
