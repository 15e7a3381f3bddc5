/* The engine's table `runs`, whose rows make runs visible. */
#pragma once

#include "cli/perfq/engine/tables.h"
#include "cli/perfq/index/figures.h"

#define HISTORY_HASH_BITS 50
#define HISTORY_PERIODS (1 << (64 - HISTORY_HASH_BITS))

/* What a run's row has beside the run's own facts. */
struct history_entry {
    const char *run_key, *alias;
    int64_t began, version;
    uint64_t upload;
    int64_t rows[KEPT_TABLES];
};

/* The same for each push of a run. Above a hash, it has the period of three days in which the run
 * began. */
uint64_t history_id(const struct run *run, const struct history_entry *entry);

/* Adds the row to an INSERT, which it starts if `insert` is empty. */
void history_put(struct bytes *insert, const struct run *run, const struct history_entry *entry,
                 const struct fleet_figures *figures);

/* The run has its number, but no directory. Both last for the call. */
typedef int history_visitor(const struct run *run, const struct history_entry *entry, void *context,
                            struct error *error);

/* Visits the runs of those jobs that meet `condition`, which is SQL: by user, job and start. Only
 * `with_rows` fills the entry's `rows`. */
int history_each(struct engine *engine, const char *condition, bool with_rows,
                 history_visitor *visit, void *context, struct error *error);
