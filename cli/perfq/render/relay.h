/* Hands a long stream of rows to a renderer in a thread of its own, so that the next rows are read
 * while these are spelt and written. A short stream needs no thread. */
#pragma once

#include "cli/perfq/render/render.h"

struct relay;

/* Nothing else may use the renderer or the output until relay_finish. */
struct relay *relay_start(struct renderer *renderer, size_t width);

/* As renderer_add, though it may say false some rows late. */
bool relay_add(struct relay *relay, const struct cell *cells);

/* Returns once all rows have been rendered, and frees the relay. */
void relay_finish(struct relay *relay);
