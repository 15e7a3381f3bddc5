/* What reading the counters costs: in time, and in the events themselves. */
#pragma once

/* For a quiet thread of a process that records. It raises the arena's cost of a timed call, finds
 * out which events are `is_in_probes`, and sets kernel_trust_ticks. */
void calibrate(void);
