/* The collector's end of one process's pool. All of this is under the lock of tracer.h. */
#pragma once

#include "collectd/trace/lane.h"
#include "proto/clock.h"
#include "proto/perfd.pb-c.h"
#include "sql/trace/file.h"

struct node_trace;

/* One thread's events. */
struct tap_thread {
    struct lane *lane;
    uint64_t unbuffered;    /* those that found no room in the pool */
    uint64_t stored, bytes; /* in the file that the tap has now */
    uint64_t told;          /* how many, stored or not, that file knows of */
    uint64_t taken_at_seal;
};

struct tap {
    uint64_t image, limit;
    int holders;        /* atomic, and not under the lock */
    struct stamp start; /* on the process's own clocks */
    struct stamp met;   /* on ours */
    bool use_counter, is_shrunk;
    bool is_taken_over; /* another collector reads the pool now */
    struct pool pool;   /* its header is NULL once there is no more to read */
    ARRAY(struct tap_thread) threads;
    trace_records sealed; /* on their way to the file */
    struct bytes notes;

    /* See node_trace.c. */
    struct node_trace *home;
    size_t notes_told;
    ARRAY(bool) paths_told;
    uint64_t taken_when_active;
    int64_t active_at_ms, told_at_ms;
    bool is_closed; /* the file is full, and needs no more of it but its end */
};

/* Maps the pool. NULL if `fd` is none, or is not sealed against shrinking. */
struct tap *tap_create(const Wire__Hello *hello, int fd);
void tap_destroy(struct tap *tap);

/* Reads up to so many blocks of each thread, as lane_read does, and the notes. */
size_t tap_read(struct tap *tap, uint32_t most_blocks, bool keeps);

/* Seals the open chunks. Unless it `is_last`, a lane keeps what it has lately held back. */
void tap_seal(struct tap *tap, bool is_last);

/* Lets go of the pool. */
void tap_unmap(struct tap *tap);

/* The bytes in `sealed`. */
size_t tap_backlog(const struct tap *tap);
