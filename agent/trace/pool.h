/* This process's pool, from the writing side. */
#pragma once

#include <stdbool.h>

#include "client-lib/held_fd.h"
#include "proto/trace_note.h"
#include "proto/trace_pool.h"
#include "support/error.h"

/* Its header is NULL unless the process is traced. */
extern struct pool pool __attribute__((visibility("hidden")));
extern struct held_fd pool_memfd __attribute__((visibility("hidden")));

/* It is smaller than `size` where the process's limits ask for that. */
int pool_create(size_t size, struct error *error);

/* After fork: the child must not write to its parent's pool. */
void pool_forget(void);

/* From any thread or signal handler. False if all are taken. */
bool pool_take_block(uint32_t *block);

/* With the tables' lock held. False if there is no room. */
bool pool_note_comm(const struct comm_note *comm);
bool pool_note_counter(uint32_t place, const char *name);
