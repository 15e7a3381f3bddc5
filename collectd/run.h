/* One run's processes on this node, and when their data is stored and published. */
#pragma once

#include "collectd/process.h"

struct run;

/* Someone who waits for a save. `problem` is a line for the user, or empty. */
struct waiter {
    void (*done)(void *context, const char *problem);
    void *context;
};

struct run_events {
    /* The run is over. Nobody may use it, or its processes, once this returns. */
    void (*closing)(void *owner, struct run *run);
};

struct run *run_create(uv_loop_t *loop, const char *runtime, const Wire__Hello *hello,
                       const struct run_events *events, void *owner);

const struct run_facts *run_facts(const struct run *run);

/* Its processes on this node, ended ones too. */
size_t run_size(const struct run *run);
const struct record *run_record(const struct run *run, size_t index);

/* NULL if the run has no such process. */
struct process *run_find(const struct run *run, uint64_t token);

/* Whether any of its processes still runs. */
bool run_goes_on(const struct run *run);

bool run_has_rank(const struct run *run, uint32_t rank);
struct process *run_add(struct run *run, const Wire__Hello *hello, pid_t pid);

/* Notes what a hello says about the run as a whole. */
void run_greet(struct run *run, const Wire__Hello *hello);

struct binary *run_binary(struct run *run, const char *path, const char *build_id);

/* After a goodbye: calls back when all so far is stored, or published if no process is left. */
void run_await_stored(struct run *run, struct waiter waiter);

/* Publishes the whole file and calls back. */
void run_await_published(struct run *run, struct waiter waiter);

/* The same, having read all arenas. */
void run_publish_now(struct run *run, struct waiter waiter);

/* The same, after which the run closes even if processes go on. */
void run_abandon(struct run *run);

/* The run turned out to be a shell or launcher: removes what it wrote, and closes it. */
void run_withdraw(struct run *run);
