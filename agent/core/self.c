#include "agent/core/self.h"

#include <unistd.h>

#include "agent/core/tables.h"
#include "support/say.h"
#include "support/text.h"

#define TICK_KNOWN_NS 20000000

struct self self;

bool self_is_owner(void)
{
    return getpid() == self.owner;
}

double self_tick_s(void)
{
    static double known_s;
    double tick_s;
    __atomic_load(&known_s, &tick_s, __ATOMIC_RELAXED);
    if (tick_s > 0)
        return tick_s;
    struct stamp now = clock_stamp(tables.use_counter);
    tick_s = clock_tick_s(&self.start, &now);
    if (now.monotonic_ns - self.start.monotonic_ns > TICK_KNOWN_NS)
        __atomic_store(&known_s, &tick_s, __ATOMIC_RELAXED);
    return tick_s;
}

bool self_switch(const char *variable, bool usual)
{
    bool value = usual;
    const char *text = text_from_environment(variable);
    if (text && !text_to_switch(text, &value) && self.is_first_in_job)
        say("perfd", "%s is \"%s\", but takes on or off; it stays %s", variable, text,
            usual ? "on" : "off");
    return value;
}
