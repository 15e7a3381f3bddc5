/* The words of CrayPat's pat_report -O. */
#pragma once

#include "cli/perfq/report.h"

struct craypat_word {
    const char *word;
    const struct report *report;
    const char *by; /* the --by that it implies, or NULL */
    uint64_t flags; /* the options without a value that it implies */
};

/* NULL, with a suggestion, if there is no such word. */
const struct craypat_word *craypat_find(const char *word, struct error *error);
