/* Follows a target's threads as they come and go, with a ring on each. For the sampler's thread. */
#pragma once

#include "collectd/sampling/target.h"

#define FOR_RINGS(thread, target)                                                  \
    for (struct target_thread **each = (target)->threads.items, *thread;           \
         each && each < (target)->threads.items + (target)->threads.count; each++) \
        if ((thread = *each)->ring)

/* These three take the lock as they need it. Rings are added to `epoll`. */
void threads_add(struct target *target, pid_t tid, int epoll);
void threads_list(struct target *target, int epoll);
struct ring *threads_open_ring(struct target_thread *thread, enum ring_room room, int epoll,
                               struct error *why);

/* With the lock held: lets go of those that are over, or of all once the target has stopped. */
void threads_drop(struct target *target);

/* Whether it is the agent's flusher. */
bool threads_is_perfds(const struct target_thread *thread);
