/* Late senders and late receivers. */
#pragma once

#include "cli/perfq/waits/held.h"

struct messages *messages_create(struct stage *stage);

/* Returns how many operations it had no room for. */
uint64_t messages_destroy(struct messages *messages);

/* For a send, a post, a receive or a completion. */
void messages_take(struct messages *messages, const struct replay_event *played);

/* After a probe or a loop of polls, neither of which says what it found. */
void messages_take_probe(struct messages *messages, struct cause entry, int64_t exit_ns);
