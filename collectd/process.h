/* One process of a run, as the event loop knows it. The collector follows the process itself and
 * not its socket, which the program may close and a child may keep open. */
#pragma once

#include <uv.h>

#include "collectd/record.h"

struct process;

struct process_events {
    binary_source *binary;
    void (*ended)(void *owner); /* after the record has its last state */
};

struct process *process_create(uv_loop_t *loop, const Wire__Hello *hello, pid_t pid,
                               const struct process_events *events, void *owner);
void process_destroy(struct process *process);

/* Takes a hello, the first included, and over its descriptors (-1 where there is none).
 * False if it is from a program that an MPI rank became by exec: the rank's record then goes on,
 * from the old arena, and the new program's batches are of no interest. */
bool process_greet(struct process *process, const Wire__Hello *hello, int arena, int pidfd);

/* Sees that the process and `*summary` share one summary set, which is started if neither has one.
 * So it goes on when a rank moves from its launcher's run to that of its MPI world. */
void process_share_summary(struct process *process, struct summary **summary);

/* After process_greet: holds the tap of its trace, which may be NULL even if it is traced. */
void process_set_trace(struct process *process, struct tap *tap, bool is_traced);

int process_take_batch(struct process *process, const Wire__Batch *batch, struct error *error);

/* Ends it as `exited`. */
void process_take_goodbye(struct process *process);

/* Ends it as if it had died already. */
void process_take_death(struct process *process);

/* Notices if it has ended. Reads its arena if `always`, or if it has sent nothing lately. */
void process_refresh(struct process *process, bool always);

const struct record *process_record(const struct process *process);
struct record process_copy_record(struct process *process);
uint64_t process_image(const struct process *process);

static inline bool process_is_running(const struct process *process)
{
    return process_record(process)->state == PROCESS_RUNNING;
}

/* Whether the record changed since this was last asked. */
bool process_take_changed(struct process *process);
