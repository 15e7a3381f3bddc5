/* One run's trace on this node: which taps write to its file, and what goes in. All of this may
 * block on storage, and is under the lock of tracer.h. */
#pragma once

#include "collectd/record.h"
#include "sql/trace/file.h"

struct tap;

struct node_trace {
    struct trace_file file;
    uint32_t world_size;
    uint64_t limit;
    uint64_t clocked_size; /* the file's, after the last reading of the clock */
    char *store;
    uint64_t size_at_next_look; /* at the store's free room */
    bool is_full, is_closed;
    bool lacks_disk;  /* it is full because the store nearly is */
    struct map comms; /* those that the file describes */
    ARRAY(struct tap *) taps;
};

/* The first tap gives the limit, and the moment that ties the node's clock to the wall clock. With
 * a `problem`, no file is touched, and all events are dropped for that reason. */
struct node_trace *node_trace_create(const char *path, const struct run_facts *facts,
                                     const struct tap *first, const char *problem);

/* It is freed when its last tap has left. With `withdraw`, the file goes from the store. */
void node_trace_close(struct node_trace *trace, bool withdraw);

/* Whether events can still be stored. */
static inline bool node_trace_takes_events(const struct node_trace *trace)
{
    return !trace->is_full && !trace->file.failure.text[0];
}

/* Makes it the tap's home, unless it is. What the tap has in a former home's file comes along. */
void node_trace_join(struct node_trace *trace, const struct record *record);
void node_trace_leave(struct tap *tap);

/* Reads from the pool, and returns the words. Without a home the chunks pile up, if they may. */
size_t node_trace_drain(struct tap *tap, uint32_t most_blocks, bool may_pile_up);

/* Adds the sealed chunks of all its taps, in turns, so that they share what the limit leaves. */
void node_trace_deliver(struct node_trace *trace);

/* Adds how long the process has lived, and how many events each thread has had. */
void node_trace_tell(struct node_trace *trace, const struct record *record);

void node_trace_flush(struct node_trace *trace);
