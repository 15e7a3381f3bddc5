#include "agent/select/select.h"

#include <pthread.h>

#include "agent/core/quiet.h"
#include "agent/core/region.h"
#include "agent/select/binaries.h"
#include "client-lib/launch.h"
#include "support/files.h"
#include "support/say.h"
#include "support/select/match.h"
#include "support/text.h"

#define MOST_TOLD 10

static struct selection selection;
static char path[PATH_MAX];
static struct error fault; /* kept until it matters: a script's cp and grep read the file too */

static void load(void)
{
    const char *given = text_from_environment("PERFD_SELECT");
    if (given && path_format(path, &fault, "%s", given) == 0)
        selection_load(&selection, path, &fault);
}

/* Mostly it runs here, before the program can change its directory or be inside malloc. */
__attribute__((constructor)) void select_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!getenv("PERFD_SELECT"))
        return;
    QUIET;
    pthread_once(&once, load);
}

static void tell_fault(void)
{
    static bool told;
    if (fault.text[0] && !__atomic_exchange_n(&told, true, __ATOMIC_RELAXED) &&
        launch_read().first_on_node)
        say("perfd", "%s; timing without the selection", fault.text);
}

/* A loop is there because it was asked for by name, so it needs no place in the include list. */
bool select_leaves_out_name(const char *name, const char *group)
{
    tell_fault();
    bool is_included = selection_lists_name(&selection, RULE_INCLUDE, name) ||
                       selection.count_of[RULE_INCLUDE] == 0 || group == region_loop;
    return selection_lists_name(&selection, RULE_EXCLUDE, name) || !is_included;
}

bool select_leaves_out_function(const struct object *object)
{
    select_prepare();
    tell_fault();
    if (!selection_has_lists(&selection) && !object->selection)
        return false;
    return binaries_leave_out(object, &selection);
}

void select_tell_unmatched(void)
{
    tell_fault();
    size_t count = 0;
    for (size_t i = 0; i < selection.count; i++) {
        const struct rule *rule = &selection.rules[i];
        if (rule_is_of_list(rule) && !load_relaxed(&rule->matched) && count++ < MOST_TOLD)
            say("perfd", "%s:%d: nothing matched %s", path, rule->line, rule->text);
    }
    if (count > MOST_TOLD)
        say("perfd", "nothing matched %zu more rules (see: perfd-cc --unmatched)",
            count - MOST_TOLD);
}
