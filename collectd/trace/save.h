/* The trace's part in a save of a node's file, on the writing thread. */
#pragma once

#include <sqlite3.h>

#include "collectd/snapshot.h"

struct node_trace;
struct writer;

struct trace_save {
    const struct run_facts *facts;
    const struct snapshot *snapshot;
    sqlite3 *db;             /* has just stored the snapshot */
    const char *destination; /* of the whole file */
    const char *problem;     /* why nothing can be written there, or NULL */
    bool publishes;
};

/* Takes in the traced processes of the snapshot, names their paths in the trace, and stores their
 * counts of events in the database. If it publishes, or a process has ended, all events so far are
 * written. *trace is made when the first such process comes. */
int trace_save(struct node_trace **trace, const struct trace_save *save, struct error *error);

/* Stores the loss of a process's events whose number is unknown. */
void trace_save_unread(struct writer *writer, int64_t process);

/* Takes NULL. With `withdraw`, the trace goes from the store. */
void trace_save_close(struct node_trace *trace, bool withdraw);
