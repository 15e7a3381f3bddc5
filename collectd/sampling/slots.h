/* Reads the samples that a process takes of itself, by signals, from its arena. */
#pragma once

#include "collectd/sampling/trace.h"

struct slots;

/* Takes over the arena's descriptor. NULL if it has no room for samples. */
struct slots *slots_create(int arena);
void slots_destroy(struct slots *slots);

/* Passes over all so far, which another collector has had. */
void slots_skip(struct slots *slots);

/* Samples are read up to the mark. False if there are none. */
bool slots_mark(struct slots *slots);

/* The sample's stack is valid until the next call. Adds those that were written over to *lost.
 * Its `time` is left alone. */
bool slots_next_sample(struct slots *slots, struct sample *sample, uint64_t *lost);

/* Leaves `note` alone unless the agent has said why it stopped. */
void slots_read_note(const struct slots *slots, char note[SAMPLE_NOTE_LIMIT]);
