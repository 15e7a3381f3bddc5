/* What the renderer is asked to make. */
#pragma once

#include <stdint.h>

#include "cli/perfq/render/column.h"

enum format {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON,
};

struct rendering {
    enum format format;
    struct columns columns;  /* must outlive the renderer */
    const char *picked;      /* names with commas between, or NULL for the usual columns */
    int64_t limit;           /* on the rows printed */
    const char *way_to_more; /* what a table advises when it leaves rows out */
    const char *mark;        /* what it says of ~; NULL for throttled times */
    bool is_terse;           /* whether a table says nothing of what it cut or left out */
    bool sections;           /* whether the rows come in the order that SECTIONS assumes */
};
