/* Sends a store's finished runs to the engine, each once. */
#pragma once

#include "cli/perfq/engine/inventory.h"
#include "cli/perfq/engine/upload.h"
#include "sql/find/job.h"
#include "sql/read/drive.h"

/* A run that has been sent. */
struct pushed {
    char *job, *program, *user;
    int64_t run, ranks, rows;
};

struct push {
    /* The caller sets these, and the rest to zeros. The engine must be open. */
    struct engine *engine;
    const char *store;
    const char *owner; /* NULL, or whose runs they are, whatever the files say */
    bool is_forced;    /* runs that the engine has are sent again */
    void (*tell)(const struct pushed *pushed, void *context); /* once the engine has it */
    void *context;
    struct texts *problems;

    int64_t sent, known, running, failed; /* runs */

    struct upload *upload;
    struct drive drive;
    struct inventory inventory;
    struct map aliases; /* by a job's directory */
    const char *only_job;
    ARRAY(struct pushed) waiting;
    int64_t committed_ms;
    struct error *error;
};

/* These fail if the engine does. A run whose files fail is counted, with a line in `problems`. */
int push_store(struct push *push, struct error *error);
int push_job(struct push *push, const struct job *job, const struct run *only, struct error *error);

void push_clear(struct push *push);
