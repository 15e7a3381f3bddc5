/* Tells when a process has ended. */
#pragma once

#include <stdint.h>
#include <uv.h>

struct watch;

/* `token` is the process's proc_token. `ended` is called once, from the loop, and soon if the
 * process has gone already. */
struct watch *watch_create(uv_loop_t *loop, pid_t pid, uint64_t token, void (*ended)(void *owner),
                           void *owner);

/* At any time, also from `ended`. Takes NULL too. */
void watch_destroy(struct watch *watch);
