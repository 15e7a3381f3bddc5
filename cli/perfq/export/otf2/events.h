/* A strand's events as OTF2's records. */
#pragma once

#include "cli/perfq/export/excerpt.h"
#include "cli/perfq/export/otf2/comms.h"
#include "cli/perfq/export/otf2/metrics.h"
#include "cli/perfq/export/otf2/regions.h"

/* What the events refer to, and what is learnt from them for the definitions. */
struct glossary {
    struct regions regions;
    struct comms comms;
    struct metrics metrics;
    int64_t first_ns, last_ns;
    uint64_t left_out; /* messages that OTF2 cannot describe */
    bool has_gaps;
};

/* Stops early on a signal, or once the library has set `failure`. */
void events_write(struct glossary *glossary, struct excerpt *excerpt, size_t strand,
                  OTF2_EvtWriter *writer, const struct error *failure);
