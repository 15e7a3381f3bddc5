/* One process at a time has charge of the monitors. While any is paused, a second stands by, and
 * takes charge if the first ends for whatever reason. It sees the running jobs to their end and
 * resumes the monitors, unless a new service relieves it first. */
#pragma once

#include <stdbool.h>
#include <uv.h>

#include "support/error.h"

/* All zeros has none. */
struct standby {
    int pipe; /* whose end tells it that we have ended */
    struct watch *watch;
    bool is_dismissed;
    void (*on_change)(void *owner);
    void *owner;
};

/* For a new service: takes charge, from a standby if one has it. */
int standby_relieve(struct error *error);

/* Starts or dismisses it as need be. `on_change` is called when one has ended. */
void standby_keep(struct standby *standby, bool wanted, uv_loop_t *loop,
                  void (*on_change)(void *owner), void *owner);

/* In the standby: waits, and returns true if it has taken charge. */
bool standby_wait(void);
