#include "collectd/pause.h"

#include <stdio.h>

#include "proto/clock.h"

static const char *const names[] = {
    [WIRE__PAUSE__STATE__PAUSED] = "paused",
    [WIRE__PAUSE__STATE__LEFT_RUNNING] = "left running",
    [WIRE__PAUSE__STATE__NOT_PAUSED] = "not paused",
};

void pause_merge(struct pause *pause, const Wire__Pause *told)
{
    if (!told || (size_t)told->state >= LENGTH(names) || told->state <= pause->state)
        return;
    pause->state = told->state;
    pause->until_ms = told->until_ms;
    snprintf(pause->reason, sizeof pause->reason, "%s", told->reason);
}

struct pause pause_now(const struct pause *pause)
{
    if (pause->state != WIRE__PAUSE__STATE__PAUSED || !pause->until_ms ||
        clock_ms() < pause->until_ms)
        return *pause;
    return (struct pause){
        .state = WIRE__PAUSE__STATE__NOT_PAUSED,
        .reason = "the job outlasted the site's max_pause, so they were resumed",
    };
}

const char *pause_state_name(const struct pause *pause)
{
    return names[pause->state];
}
