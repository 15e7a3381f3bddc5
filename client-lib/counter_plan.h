/* From a user's list of counters to what can be counted on this node. The program perfd-events
 * works that out, so that PAPI's state in a process stays the process's own. Nothing here
 * allocates. */
#pragma once

#include <stdint.h>

#include "support/counters/catalogue.h"
#include "support/counters/event_probe.h"

#define PLAN_EVENTS CATALOGUE_MOST_CHOSEN
#define PLAN_LIST_SIZE 8192
#define PLAN_HELPER "perfd/perfd-events" /* from the directory of the agent */

/* What perfd-events is asked: about a list, or about the preset with a code. */
#define PLAN_FOR_LIST "--list"
#define PLAN_FOR_CODE "--code"

struct planned_event {
    char name[CATALOGUE_EVENT_LIMIT + 1];
    char reason[256]; /* why it cannot be counted; empty if it can */
    int code;         /* PAPI's, if it is a preset; else 0 */
    struct event_recipe recipe;
};

struct counter_plan {
    struct error fault; /* what is wrong with the list, if anything. The rest of it is planned */
    struct error file_fault; /* why a site's or user's groups and metrics were left out */
    size_t count;
    struct planned_event events[PLAN_EVENTS];
};

/* PERFD_COUNTERS; or else COUNTER1 to COUNTER25 and PAT_RT_HWPC, joined. Returns the name of where
 * it came from, or NULL if none is set. A list that does not fit ends in a word that is refused. */
const char *counter_list_read(char list[PLAN_LIST_SIZE]);

/* `agent` is the path of the agent's library, which the helper lies beside; NULL inside the agent.
 */
int counter_plan_ask(struct counter_plan *plan, const char *agent, const char *question,
                     const char *subject, struct error *error);

/* Says that a file of groups and metrics was left out, if one was. */
void counter_plan_tell_file(const char *who, const struct counter_plan *plan);

/* Says which events cannot be counted, in one line for each reason. */
void counter_plan_tell(const char *who, const struct planned_event *const *events, size_t count);

/* Has this process and its descendants know that the user has heard about this list. */
void counter_list_set_told(const char *list);
bool counter_list_is_told(const char *list);
