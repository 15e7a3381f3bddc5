/* Sends runs to the engine. Each attempt at a run has a new id, and the row in `runs` that names
 * that id goes last, so a run is there whole or not at all, whatever stops the sending. */
#pragma once

#include "cli/perfq/engine/history.h"

struct upload;

/* The engine must be open, and outlive it. NULL on failure. */
struct upload *upload_create(struct engine *engine, struct error *error);
void upload_destroy(struct upload *upload);

/* Reads the run's files, and sets the entry's `upload` and `rows`. Returns 1, with the reason in
 * `error`, if it is the files that fail; other runs can then still be added. */
int upload_add(struct upload *upload, const struct run *run, struct history_entry *entry,
               struct error *error);

/* For a run that the engine has without its receipt. */
void upload_add_receipt(struct upload *upload, const struct run *run,
                        const struct history_entry *entry);

/* Makes the runs added so far visible. The engine is then free for other requests. */
int upload_commit(struct upload *upload, struct error *error);
