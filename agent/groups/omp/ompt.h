/* As much of OpenMP 5's interface for tools as is used. The standard fixes these numbers, and GCC
 * has no header for them. */
#pragma once

#include <stdint.h>

union ompt_data {
    uint64_t value;
    void *pointer;
};

typedef void (*ompt_function)(void);
typedef ompt_function (*ompt_look_up)(const char *name);

struct ompt_tool {
    int (*initialize)(ompt_look_up look_up, int device, union ompt_data *data);
    void (*finalize)(union ompt_data *data);
    union ompt_data data;
};

enum ompt_event {
    OMPT_PARALLEL_BEGIN = 3,
    OMPT_PARALLEL_END = 4,
    OMPT_TASK_CREATE = 5,
    OMPT_TASK_SCHEDULE = 6,
    OMPT_IMPLICIT_TASK = 7,
    OMPT_SYNC_REGION_WAIT = 16,
    OMPT_WORK = 20,
    OMPT_MUTEX_ACQUIRE = 26,
    OMPT_MUTEX_ACQUIRED = 27,
};

enum {
    OMPT_BEGIN = 1,
    OMPT_END = 2,
};

enum {
    OMPT_TASK_IS_INITIAL = 1,
    OMPT_TASK_IS_EXPLICIT = 4,
};

enum {
    OMPT_TASK_COMPLETE = 1,
    OMPT_TASK_YIELD = 2,
    OMPT_TASK_CANCEL = 3,
    OMPT_TASK_DETACH = 4,
    OMPT_TASK_SWITCH = 7,
};

/* All other kinds are barriers. */
enum {
    OMPT_SYNC_TASKWAIT = 5,
    OMPT_SYNC_TASKGROUP = 6,
    OMPT_SYNC_REDUCTION = 7,
};

enum {
    OMPT_WORK_LOOP = 1,
    OMPT_WORK_SECTIONS = 2,
    OMPT_WORK_TASKLOOP = 7,
    OMPT_WORK_LOOP_STATIC = 10, /* up to the next: loops by their schedule */
    OMPT_WORK_LOOP_OTHER = 13,
};

enum {
    OMPT_MUTEX_CRITICAL = 5,
    OMPT_MUTEX_ATOMIC = 6,
    OMPT_MUTEX_ORDERED = 7,
};
