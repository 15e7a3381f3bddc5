/* perfd-cc's plugin for GCC. Its arguments are "functions" and "select=FILE". */
#include "cli/cc/plugin/functions.h"
#include "cli/cc/plugin/hooks.h"
#include "cli/cc/plugin/loops.h"
#include "cli/cc/plugin/source.h"

#include <plugin-version.h>

extern "C" {
#include "cli/cc/matches.h"
#include "support/say.h"
}

#define WHO "perfd-cc"

int plugin_is_GPL_compatible;

static bool times_functions;
static selection rules;

/* One function that GCC calls for each of the program's. */
class simple_pass : public gimple_opt_pass
{
  public:
    using work = unsigned (*)(function *);

    simple_pass(const char *name, work run)
        : gimple_opt_pass({GIMPLE_PASS, name, OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0}, g), run(run)
    {
    }

    unsigned execute(function *body) override
    {
        return run(body);
    }

  private:
    work run;
};

static void add_pass(const char *plugin, const char *name, simple_pass::work run,
                     const char *before)
{
    register_pass_info pass = {new simple_pass(name, run), before, 1, PASS_POS_INSERT_BEFORE};
    register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, NULL, &pass);
}

static unsigned choose(function *body)
{
    tree function = body->decl;
    if ((!times_functions && rules.count == 0) || !source_is_users(function))
        return 0;
    verdict chosen = source_judge(function, &rules);
    /* Fortran's main program would be inlined into a "main" that is not the user's. */
    if (times_functions && chosen.is_timed && !source_is_shared_body(function))
        functions_mark(function, chosen.is_named || source_is_main_program(function));
    if (chosen.loop_levels > 0)
        loops_instrument(function, source_name(function), chosen.loop_levels);
    return 0;
}

static void gate_splitting(void *gate, void *)
{
    if (cfun && current_pass->name && strcmp(current_pass->name, "fnsplit") == 0 &&
        !functions_may_split(cfun->decl))
        *static_cast<bool *>(gate) = false;
}

/* With -finstrument-functions as well, each call would count twice. */
static void replace_own_probes(void *, void *)
{
    if (times_functions)
        flag_instrument_function_entry_exit = 0;
}

/* As top-level assembly, which link-time optimisation carries along. */
static void record_matches(void *, void *)
{
    if (rules.count == 0)
        return;
    std::string text = ".pushsection " MATCHES_SECTION ",\"MS\",%progbits,1\n";
    for (size_t i = 0; i < rules.count; i++) {
        char line[64];
        snprintf(line, sizeof line, ".string \"" MATCHES_FORMAT "\"\n",
                 rule_identity(&rules.rules[i]), rules.rules[i].matched);
        text += line;
    }
    text += ".popsection";
    symtab->finalize_toplevel_asm(build_string(text.size(), text.c_str()));
}

static int read_arguments(const plugin_name_args *plugin, struct error *error)
{
    for (int i = 0; i < plugin->argc; i++) {
        const plugin_argument &argument = plugin->argv[i];
        times_functions |= strcmp(argument.key, "functions") == 0;
        if (strcmp(argument.key, "select") == 0 && argument.value &&
            selection_load(&rules, argument.value, error) < 0)
            return -1;
    }
    return 0;
}

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version)
{
    struct error error;
    if (!plugin_default_version_check(version, &gcc_version)) {
        say(WHO, "%s was built for another GCC (%s)", plugin->full_name, gcc_version.basever);
        return 1;
    }
    if (read_arguments(plugin, &error) < 0) {
        say(WHO, "%s", error.text);
        return 1;
    }
    const char *name = plugin->base_name;
    register_callback(name, PLUGIN_REGISTER_GGC_ROOTS, NULL,
                      const_cast<ggc_root_tab *>(hook_roots));
    register_callback(name, PLUGIN_START_UNIT, replace_own_probes, NULL);
    register_callback(name, PLUGIN_OVERRIDE_GATE, gate_splitting, NULL);
    register_callback(name, PLUGIN_ALL_IPA_PASSES_START, record_matches, NULL);
    add_pass(name, "perfd_choose", choose, "omplower");
    add_pass(name, "perfd_probes", functions_instrument, "resx");
    return 0;
}
