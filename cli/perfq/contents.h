/* What kinds of routine a run has, for reports that adapt to them. */
#pragma once

#include "cli/perfq/request.h"

struct contents {
    bool threads;  /* beside the main ones */
    bool own_code; /* regions, functions or loops */
    bool heap, io;
};

int contents_read(struct contents *contents, struct request *request);
