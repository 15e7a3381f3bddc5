/* What the event loop hands to the thread that writes: copies, so that neither waits for the other.
 */
#pragma once

#include "collectd/record.h"

/* The processes that changed since the last one. */
struct snapshot {
    ARRAY(struct record) records;
    ARRAY(char *) launcher_keys;
    struct pause pause;
    uint64_t store_inode; /* as the job sees it; 0 if that is as we do */
    double next_in_s;     /* until the next state is published */
    bool stays_on_node;   /* this one is not, so its rollup can wait */
};

/* The copy takes the readings. */
struct record record_copy(struct record *record);
void record_clear(struct record *record);
void snapshot_clear(struct snapshot *snapshot);
