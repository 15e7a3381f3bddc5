/* A thread of the agent. It blocks all signals, and no probe or trace group sees it. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

bool own_thread_start(pthread_t *thread, void *(*run)(void *));

/* The first and the last thing that `run` does. */
void own_thread_begin(const char *name);
void own_thread_end(void);
