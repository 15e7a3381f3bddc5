/* OTF2's regions. A routine is one region wherever it is called from, as in Score-P's traces; the
 * line of the call is an attribute of each entry. */
#pragma once

#include "cli/perfq/export/otf2/definer.h"
#include "sql/trace/replay/roles.h"

#define SITE_ATTRIBUTE 0

struct regions {
    const struct trace_contents *contents;
    struct region_of_routine {
        OTF2_RegionRef region;
        OTF2_SourceCodeLocationRef site; /* or undefined */
        int operation;                   /* of a collective that OTF2 knows; else -1 */
    } * of;
    enum role *roles;
};

void regions_init(struct regions *regions, const struct trace_contents *contents);
void regions_define(const struct regions *regions, struct definer *definer);
void regions_clear(struct regions *regions);
