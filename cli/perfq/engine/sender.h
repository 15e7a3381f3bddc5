/* Has an INSERT on its way while the next one is made. Nothing else may use the engine from
 * sender_send until sender_wait. */
#pragma once

#include <pthread.h>

#include "cli/perfq/engine/engine.h"

/* All zeros but for the engine is one that has sent nothing. */
struct sender {
    struct engine *engine;
    struct bytes body;
    pthread_t thread;
    bool is_busy, has_failed;
    struct error error;
};

/* Takes the body, and leaves an empty one. Fails if any earlier INSERT has. */
int sender_send(struct sender *sender, struct bytes *body, struct error *error);

/* Fails unless every shard has all that was sent. */
int sender_wait(struct sender *sender, struct error *error);

void sender_clear(struct sender *sender);
