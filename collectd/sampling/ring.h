/* A perf event on one thread of another process, and the buffer that the kernel fills for it. The
 * thread gets no signal and holds nothing of it. */
#pragma once

#include "collectd/sampling/trace.h"
#include "support/perf_event.h"

struct ring;

enum ring_room {
    RING_SMALL, /* for a thread that may be idle, as MPI's are */
    RING_USUAL,
    RING_LARGE,
};

/* Samples every `period` events, with less room if memory is short. NULL on failure, with errno,
 * which is EAGAIN if there will be room once those that are too large have been opened anew. */
struct ring *ring_open(pid_t tid, const struct perf_event *event, uint64_t period,
                       enum ring_room room, struct error *why);

/* One without samples, which is readable as soon as the thread starts another or maps code. */
struct ring *ring_open_bell(pid_t tid);

void ring_close(struct ring *ring);

bool ring_is_too_large(const struct ring *ring);

/* Polls as readable when the ring is half full, and hangs up when the thread has ended. */
int ring_fd(const struct ring *ring);

void ring_set_period(struct ring *ring, uint64_t period);

/* What a ring has told, besides samples and mappings. */
struct ring_news {
    uint64_t lost;    /* records for which there was no room */
    bool new_threads; /* it started some */
    bool renamed;
    pid_t exec_tid; /* its id after an exec, or 0 */
};

/* A sample can lie in code that another thread mapped. So a process's rings are all marked, then
 * all asked for their news, and only then for their samples, which end at the mark. */
void ring_mark(struct ring *ring);
struct ring_news ring_read_news(struct ring *ring, struct space *space);

/* The sample's stack is valid until the next call. `is_main_thread` is left alone. */
bool ring_next_sample(struct ring *ring, struct sample *sample);

/* Drops all that it holds. */
void ring_skip(struct ring *ring);
