#include "client-lib/counter_plan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "client-lib/spawn.h"
#include "support/cleanup.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/say.h"
#include "support/text.h"

#define TOLD_VARIABLE "PERFD_COUNTERS_TOLD"
#define NUMBERED_VARIABLES 25
#define WAIT_S 30 /* PAPI's components for GPUs are slow to start */
#define MOST_NAMES_SHOWN 400

static void append(char list[PLAN_LIST_SIZE], const char *more)
{
    size_t length = strlen(list), room = PLAN_LIST_SIZE - length;
    if ((size_t)snprintf(list + length, room, "%s%s", length ? "," : "", more) >= room)
        memset(list + PLAN_LIST_SIZE - CATALOGUE_EVENT_LIMIT - 2, '_', CATALOGUE_EVENT_LIMIT + 1);
}

/* Variables past the last are read too, so that their events are refused and not just missing. */
static bool append_numbered(char list[PLAN_LIST_SIZE])
{
    for (int number = 1;; number++) {
        char variable[32];
        snprintf(variable, sizeof variable, "COUNTER%d", number);
        const char *value = text_from_environment(variable);
        if (value)
            append(list, value);
        else if (number > NUMBERED_VARIABLES)
            return list[0];
    }
}

const char *counter_list_read(char list[PLAN_LIST_SIZE])
{
    const char *own = text_from_environment("PERFD_COUNTERS");
    const char *crays = text_from_environment("PAT_RT_HWPC");
    list[0] = '\0';
    if (own) {
        append(list, own);
        return "PERFD_COUNTERS";
    }
    bool has_taus = append_numbered(list);
    if (!crays)
        return has_taus ? "COUNTER1..25" : NULL;
    append(list, crays);
    return has_taus ? "COUNTER1..25 and PAT_RT_HWPC" : "PAT_RT_HWPC";
}

int counter_plan_ask(struct counter_plan *plan, const char *agent, const char *question,
                     const char *subject, struct error *error)
{
    char helper[PATH_MAX];
    int ends[2];
    if ((agent ? path_beside(helper, agent, PLAN_HELPER, error)
               : path_beside_library(helper, PLAN_HELPER, error)) < 0)
        return -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(error, "cannot start %s", helper);
    AUTO_CLOSE int ours = ends[0];
    char *command[] = {helper, (char *)question, (char *)subject, NULL};
    int started = spawn_daemon(command, environ, ends[1], error);
    close(ends[1]);
    if (started < 0)
        return -1;
    setsockopt(ours, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = WAIT_S},
               sizeof(struct timeval));
    for (size_t got = 0; got < sizeof *plan;) {
        ssize_t more = recv(ours, (char *)plan + got, sizeof *plan - got, 0);
        if (more == 0 || (more < 0 && errno != EINTR))
            return error_set(error, "%s gave no answer", helper);
        got += more > 0 ? (size_t)more : 0;
    }
    return 0;
}

void counter_plan_tell_file(const char *who, const struct counter_plan *plan)
{
    if (plan->file_fault.text[0])
        say(who, "%s; running without that file's groups and metrics", plan->file_fault.text);
}

static bool is_first_of_its_reason(const struct planned_event *const *events, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (strcmp(events[i]->reason, events[index]->reason) == 0)
            return false;
    }
    return events[index]->reason[0];
}

void counter_plan_tell(const char *who, const struct planned_event *const *events, size_t count)
{
    for (size_t first = 0; first < count; first++) {
        if (!is_first_of_its_reason(events, first))
            continue;
        char names[MOST_NAMES_SHOWN + CATALOGUE_EVENT_LIMIT + 32];
        size_t length = 0, found = 0, shown = 0;
        for (size_t i = first; i < count; i++) {
            if (strcmp(events[i]->reason, events[first]->reason) != 0)
                continue;
            found++;
            if (length < MOST_NAMES_SHOWN)
                length += (size_t)snprintf(names + length, sizeof names - length, "%s%s",
                                           shown++ ? ", " : "", events[i]->name);
        }
        if (found > shown)
            snprintf(names + length, sizeof names - length, " and %zu more", found - shown);
        say(who, "%s %s not available: %s; running without %s (see: perfq events)", names,
            found > 1 ? "are" : "is", events[first]->reason, found > 1 ? "them" : "it");
    }
}

static const char *digest(char text[17], const char *list)
{
    snprintf(text, 17, "%016" PRIx64, hash_text(HASH_START, list));
    return text;
}

void counter_list_set_told(const char *list)
{
    setenv(TOLD_VARIABLE, digest((char[17]){0}, list), 1);
}

bool counter_list_is_told(const char *list)
{
    const char *told = getenv(TOLD_VARIABLE);
    return told && strcmp(told, digest((char[17]){0}, list)) == 0;
}
