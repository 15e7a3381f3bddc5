/* Numbers the messages of one communicator, in each channel: a peer, a tag and a direction.
 *
 * Memory is bounded, so channels that have been idle for long are forgotten. A number is then
 * unknown rather than wrong. The caller holds the lock. */
#pragma once

#include "support/map.h"

enum channel_way {
    CHANNEL_OUT,
    CHANNEL_IN,
};

/* All zeros is a new one. */
struct channels {
    struct map young, old;
    struct tag_range *forgotten; /* NULL until some are */
    bool is_lost;                /* for lack of memory, all that are not in the maps are */
};

/* The next message's number, from 1; or 0 if that is unknown. `ranks` is the communicator's size.
 */
uint64_t channels_next(struct channels *channels, enum channel_way way, int rank, int tag,
                       int ranks);

void channels_clear(struct channels *channels);
