#include "collectd/sampling/target.h"

#include <stdio.h>

pthread_mutex_t target_lock = PTHREAD_MUTEX_INITIALIZER;

void outcome_note(struct outcome *outcome, const char *text)
{
    snprintf(outcome->note, sizeof outcome->note, "%.*s", SAMPLE_NOTE_LIMIT - 1, text);
}
