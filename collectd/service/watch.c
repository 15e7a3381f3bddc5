#include "collectd/service/watch.h"

#include <stdbool.h>

#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/proc.h"

#define LOOK_MS 200 /* where the kernel has no pidfd, or we have no descriptor to spare */

struct watch {
    union {
        uv_handle_t handle;
        uv_poll_t poll;
        uv_timer_t timer;
    };
    int pidfd;
    pid_t pid;
    uint64_t token;
    void (*ended)(void *owner);
    void *owner;
};

static void on_pidfd(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct watch *watch = poll->data;
    uv_poll_stop(poll);
    watch->ended(watch->owner);
}

static void on_look(uv_timer_t *timer)
{
    struct watch *watch = timer->data;
    if (proc_is(watch->pid, watch->token))
        return;
    uv_timer_stop(timer);
    watch->ended(watch->owner);
}

struct watch *watch_create(uv_loop_t *loop, pid_t pid, uint64_t token, void (*ended)(void *owner),
                           void *owner)
{
    struct watch *watch = must_calloc(1, sizeof *watch);
    *watch = (struct watch){
        .pidfd = proc_open_pidfd(pid),
        .pid = pid,
        .token = token,
        .ended = ended,
        .owner = owner,
    };
    /* The pid may be another process's by now. */
    if (watch->pidfd >= 0 && proc_is(pid, token) &&
        uv_poll_init(loop, &watch->poll, watch->pidfd) == 0) {
        uv_poll_start(&watch->poll, UV_READABLE, on_pidfd);
    } else {
        cleanup_close(&watch->pidfd);
        uv_timer_init(loop, &watch->timer);
        uv_timer_start(&watch->timer, on_look, 0, LOOK_MS);
    }
    watch->handle.data = watch;
    return watch;
}

static void free_watch(uv_handle_t *handle)
{
    struct watch *watch = handle->data;
    cleanup_close(&watch->pidfd);
    free(watch);
}

void watch_destroy(struct watch *watch)
{
    if (watch)
        uv_close(&watch->handle, free_watch);
}
