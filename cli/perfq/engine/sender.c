#include "cli/perfq/engine/sender.h"

static void *insert(void *context)
{
    struct sender *sender = context;
    sender->has_failed = engine_insert(sender->engine, &sender->body, &sender->error) < 0;
    return NULL;
}

int sender_wait(struct sender *sender, struct error *error)
{
    if (sender->is_busy)
        pthread_join(sender->thread, NULL);
    sender->is_busy = false;
    return sender->has_failed ? error_set(error, "%s", sender->error.text) : 0;
}

int sender_send(struct sender *sender, struct bytes *body, struct error *error)
{
    if (sender_wait(sender, error) < 0)
        return -1;
    if (body->count == 0)
        return 0;
    struct bytes spare = sender->body;
    sender->body = *body;
    *body = (struct bytes){spare.items, 0, spare.capacity};
    sender->is_busy = pthread_create(&sender->thread, NULL, insert, sender) == 0;
    if (!sender->is_busy)
        insert(sender);
    return 0;
}

void sender_clear(struct sender *sender)
{
    sender_wait(sender, &(struct error){0});
    free(sender->body.items);
}
