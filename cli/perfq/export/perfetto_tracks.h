/* What a Perfetto file says before its events: tracks, and the names that events refer to. */
#pragma once

#include <stdio.h>

#include "cli/perfq/export/excerpt.h"
#include "cli/perfq/perfetto.pb-c.h"

/* The first ids of events' names and of their details. Those of routines follow. */
enum {
    NAME_SEND = 1,
    NAME_RECEIVE,
    NAME_COLLECTIVE,
    NAME_DROPPED,
    NAME_OFF,
    NAME_OF_FIRST_ROUTINE
};

enum {
    DETAIL_SITE = 1,
    DETAIL_PEER,
    DETAIL_TAG,
    DETAIL_BYTES,
    DETAIL_ROOT,
    DETAIL_RANKS,
    DETAIL_EVENTS,
    DETAIL_CUT,
};

/* Real ids repeat across nodes. Perfetto sorts by these, and takes 0 for the kernel's idle task. */
#define PID_OF_RANK_0 1000000
#define FIRST_OTHER_TID 100000000

static inline bool is_first_of_rank(const struct trace_contents *contents, size_t strand)
{
    return strand == 0 || contents->strands[strand - 1].rank != contents->strands[strand].rank;
}

static inline int pid_of_strand(const struct trace_contents *contents, size_t strand)
{
    return PID_OF_RANK_0 + contents->strands[strand].rank;
}

static inline int tid_of_strand(const struct trace_contents *contents, size_t strand)
{
    return is_first_of_rank(contents, strand) ? pid_of_strand(contents, strand)
                                              : FIRST_OTHER_TID + (int)strand;
}

/* The caller frees it. */
char *process_name_of_strand(const struct trace_contents *contents, size_t strand);

static inline uint64_t track_of_strand(size_t strand)
{
    return strand + 1;
}

static inline uint64_t track_of_counter(const struct trace_contents *contents, size_t strand,
                                        size_t counter)
{
    return (counter + 2) * contents->strand_count + strand + 1;
}

void perfetto_put(FILE *file, Perfetto__Packet *packet);

/* A routine's category and site have the id of the routine plus 1. */
void perfetto_put_names(FILE *file, const struct trace_contents *contents);
void perfetto_put_tracks(FILE *file, const struct excerpt *excerpt);

/* Only a counter that has values gets a track. */
void perfetto_put_counter_track(FILE *file, const struct trace_contents *contents, size_t strand,
                                size_t counter);
