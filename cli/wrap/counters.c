#include "cli/wrap/counters.h"

#include <string.h>

#include "cli/wrap/who.h"
#include "client-lib/counter_plan.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/say.h"

static char list[PLAN_LIST_SIZE];
static char *given;

int counters_take(const char *more, struct error *error)
{
    if (!more[strspn(more, ", \t\r\n")])
        return error_set(error, "--counters needs a list of events, metrics or groups");
    AUTO_FREE char *before = given;
    given = before ? must_format("%s,%s", before, more) : must_strdup(more);
    if (strlen(given) >= PLAN_LIST_SIZE)
        return error_set(error, "--counters takes %d bytes at most", PLAN_LIST_SIZE - 1);
    return 0;
}

int counters_check(struct error *error)
{
    const char *source = given ? "--counters" : counter_list_read(list);
    if (!source)
        return 0;
    if (given)
        memcpy(list, given, strlen(given) + 1);
    static struct choice choice;
    CLEANUP(catalogue_clear) struct catalogue catalogue = {0};
    /* A broken installation is no fault of the user's; it is reported later, and the job runs. */
    if (catalogue_load(&catalogue, CATALOGUE_FOR_PROGRAM, error) < 0 ||
        catalogue_expand(&catalogue, list, NULL, NULL, &choice, error) == 0)
        return 0;
    return error_set(error, "%s: %s", source, error->text);
}

bool counters_are_wanted(void)
{
    return list[0];
}

static void tell(const char *agent)
{
    static struct counter_plan plan;
    struct error error;
    if (counter_plan_ask(&plan, agent, PLAN_FOR_LIST, list, &error) < 0) {
        say(WHO, "%s; running without counters", error.text);
        return;
    }
    counter_plan_tell_file(WHO, &plan);
    if (plan.fault.text[0])
        say(WHO, "%s; running with the rest of the counters", plan.fault.text);
    const struct planned_event *events[PLAN_EVENTS];
    for (size_t i = 0; i < plan.count; i++)
        events[i] = &plan.events[i];
    counter_plan_tell(WHO, events, plan.count);
}

void counters_export(const char *agent, bool speaks)
{
    if (!list[0])
        return;
    if (given)
        setenv("PERFD_COUNTERS", given, 1);
    if (speaks && !counter_list_is_told(list))
        tell(agent);
    counter_list_set_told(list);
}
