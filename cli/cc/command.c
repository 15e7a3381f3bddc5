#include "cli/cc/command.h"

#include <inttypes.h>

#include "cli/cc/note.h"
#include "cli/cc/plan.h"
#include "cli/cc/plugin_config.h"
#include "support/cleanup.h"
#include "support/hash.h"
#include "support/say.h"
#include "support/text.h"

#define WHO "perfd-cc"
#define PLUGIN_ARGUMENT "-fplugin-arg-perfd_gcc-"

struct step {
    const char *compiler;
    const struct wishes *wishes;
    const struct parts *parts;
    struct plan plan;
};

static bool is_launcher(const char *word)
{
    static const char *const launchers[] = {"ccache", "sccache", "distcc", "icecc"};
    for (size_t i = 0; i < LENGTH(launchers); i++) {
        if (strcmp(text_basename(word), launchers[i]) == 0)
            return true;
    }
    return false;
}

/* An MPI wrapper takes "-v" for a link as soon as any other word stands beside it. */
static bool has_input(char *const *arguments)
{
    for (; *arguments; arguments++) {
        const char *word = *arguments;
        if (word[0] != '-' || !word[1] || word[1] == 'l' || text_starts_with(word, "-Wl,"))
            return true;
    }
    return false;
}

static bool plugin_fits(const struct plan *plan)
{
    return plan->family == FAMILY_GCC && plan->configuration &&
           strcmp(plan->version, PLUGIN_VERSION) == 0 &&
           strcmp(plan->configuration, PLUGIN_CONFIGURATION) == 0;
}

/* In a link too, where link-time optimisation does the inlining that probes must wait for. */
static void add_plugin(word_list *command, const struct step *step)
{
    const struct wishes *wishes = step->wishes;
    word_list_add_format(command, "-fplugin=%s/perfd_gcc.so", step->parts->folder);
    if (step->plan.compiles && wishes->functions)
        word_list_add(command, PLUGIN_ARGUMENT "functions");
    if (step->plan.compiles && wishes->selection_path) {
        word_list_add_format(command, PLUGIN_ARGUMENT "select=%s", wishes->selection_path);
        /* Only for ccache, which must see that the file has changed. */
        word_list_add_format(command, PLUGIN_ARGUMENT "hash=%" PRIx64,
                             hash_text(HASH_START, wishes->selection->source));
    }
}

static void add_clang_probes(word_list *command, const struct step *step)
{
    if (step->wishes->functions)
        word_list_add(command, "-finstrument-functions-after-inlining");
    if (step->wishes->selection->count_of[RULE_LOOPS])
        say(WHO, "%s is clang, and only GCC can time loops; the loops rules of %s are left out",
            step->compiler, step->wishes->selection_path);
}

static void add_plain_gcc_probes(word_list *command, const struct step *step)
{
    bool functions = step->wishes->functions;
    bool loops = step->wishes->selection->count_of[RULE_LOOPS];
    if (functions) {
        word_list_add(command, "-finstrument-functions");
        word_list_add(command, "-finstrument-functions-exclude-file-list="
                               "/usr/include/,/include/c++/,/lib/gcc/");
    }
    if (!functions && !loops)
        return;
    AUTO_FREE char *cause =
        PLUGIN_VERSION[0]
            ? must_format("perfd's plugin is for another build of GCC, " PLUGIN_VERSION)
            : must_strdup("perfd was built without its GCC plugin");
    say(WHO, "%s is %s, but %s; so %s%s%s (see: man perfd-cc)", step->compiler, step->plan.version,
        cause, functions ? "inlined functions are timed too, at a cost" : "",
        functions && loops ? ", and " : "", loops ? "loops are not timed" : "");
}

static void tell_unsupported(const struct wishes *wishes)
{
    for (size_t i = 0; i < wishes->selection->count; i++) {
        const struct rule *rule = &wishes->selection->rules[i];
        if (rule->kind == RULE_UNSUPPORTED)
            say(WHO, "%s:%d: of TAU's commands perfd has only loops; this has no effect: %s",
                wishes->selection_path, rule->line, rule->text);
    }
}

static void add_probes(word_list *command, const struct step *step)
{
    const struct plan *plan = &step->plan;
    if (plugin_fits(plan) && (plan->compiles || plan->linking == LINKS_DYNAMIC))
        add_plugin(command, step);
    else if (plan->compiles && plan->family == FAMILY_CLANG)
        add_clang_probes(command, step);
    else if (plan->compiles)
        add_plain_gcc_probes(command, step);
    if (plan->compiles)
        tell_unsupported(step->wishes);
}

/* The agent must be loaded before MPI, so it comes first; and even if the program has no probes. */
static int add_agent(word_list *command, const struct step *step, struct error *error)
{
    const char *folder = step->parts->folder;
    if (strpbrk(folder, ":$"))
        return error_set(error, "the loader cannot take a path with \":\" or \"$\": %s", folder);
    word_list_add(command, "-Wl,--push-state,--no-as-needed");
    word_list_add_format(command, "%s/libperfd-link.so", folder);
    word_list_add_all(command, (char *[]){"-Wl,--pop-state", "-Xlinker", "-rpath", "-Xlinker",
                                          (char *)folder, NULL});
    if (plugin_fits(&step->plan) || !selection_has_lists(step->wishes->selection))
        return 0;
    AUTO_FREE char *note = note_make_object(step->wishes->selection->source, error);
    if (note)
        word_list_add(command, note);
    return note ? 0 : -1;
}

static int add_to_link(word_list *command, const struct step *step, struct error *error)
{
    enum linking linking = step->plan.linking;
    if (linking == LINKS_STATIC || linking == LINKS_32_BIT)
        say(WHO, "a %s program cannot load perfd's agent; it will run, but record nothing",
            linking == LINKS_STATIC ? "static" : "32-bit");
    return linking == LINKS_DYNAMIC ? add_agent(command, step, error) : 0;
}

/* A known compiler does not introduce itself either, if it is only to print something. */
static void tell_if_unknown(char *compiler)
{
    CLEANUP(plan_clear) struct plan plan = plan_ask((char *[]){compiler, "-v", NULL});
    if (plan.family == FAMILY_UNKNOWN)
        say(WHO, "%s is neither GCC nor clang; running it without instrumentation", compiler);
}

int command_compose(word_list *command, char *const *given, const struct wishes *wishes,
                    const struct parts *parts, struct error *error)
{
    for (; is_launcher(given[0]) && given[1] && given[1][0] != '-'; given++)
        word_list_add(command, given[0]);
    word_list_add(command, given[0]);
    CLEANUP(plan_clear) struct plan plan = {0};
    if (has_input(given + 1) && (plan = plan_ask(given)).family == FAMILY_UNKNOWN)
        tell_if_unknown(given[0]);
    if (plan.family == FAMILY_UNKNOWN) {
        word_list_add_all(command, given + 1);
        return 0;
    }

    struct step step = {given[0], wishes, parts, plan};
    if (add_to_link(command, &step, error) < 0)
        return -1;
    /* For lines and Fortran's names. It comes early, so that clang's -g0 still wins. */
    if (plan.compiles && wishes->functions && !plan.has_debug_flag)
        word_list_add(command, "-g1");
    word_list_add_all(command, given + 1);
    add_probes(command, &step);
    if (plan.reads_source) {
        word_list_add_format(command, "-I%s", parts->headers);
        word_list_add_format(command, "-I%s/perfd", parts->headers); /* Fortran's modules */
    }
    return 0;
}
