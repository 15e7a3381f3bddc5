#include "cli/cc/plugin/source.h"

extern "C" {
#include "support/demangle.h"
#include "support/files.h"
}

static std::string take(char *text)
{
    std::string copy = text;
    free(text);
    return copy;
}

static const char *symbol_of(tree function)
{
    return IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function));
}

bool source_is_main_program(tree function)
{
    return lang_GNU_Fortran() && strcmp(symbol_of(function), "MAIN__") == 0;
}

/* gfortran flags neither its "main" nor its helpers for types, such as "__final_T". */
static bool is_made_up(tree function)
{
    if (lang_GNU_Fortran())
        return strcmp(symbol_of(function), "main") == 0 || DECL_ARTIFICIAL(function) ||
               name_starts_with(function, "_");
    /* A deleting destructor only passes the call on to the plain one. */
    return (DECL_ARTIFICIAL(function) && !DECL_LAMBDA_FUNCTION_P(function)) ||
           name_starts_with(function, "__dt_del ");
}

bool source_is_shared_body(tree function)
{
    return lang_GNU_Fortran() && name_starts_with(function, "master.");
}

bool source_is_users(tree function)
{
    /* A call would break all but the first of these, or cannot be made where they run. */
    for (const char *name : {"no_instrument_function", "naked", "interrupt",
                             "no_caller_saved_registers", "oacc function"}) {
        if (lookup_attribute(name, DECL_ATTRIBUTES(function)))
            return false;
    }
    return !is_made_up(function) && !expand_location(DECL_SOURCE_LOCATION(function)).sysp;
}

std::string source_name(tree function)
{
    const char *symbol = symbol_of(function);
    if (lang_GNU_CXX() || (lang_GNU_Fortran() && strstr(symbol, "_MOD_")))
        return take(demangle(symbol));
    const char *name = IDENTIFIER_POINTER(DECL_NAME(function));
    return source_is_shared_body(function) ? strrchr(name, '.') + 1 : name;
}

static std::string spell_type(tree type)
{
    return take(print_generic_expr_to_str(type));
}

/* C's front end prints names only. */
static std::string c_signature(tree function)
{
    std::string parameters;
    for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
        parameters += (parameters.empty() ? "" : ", ") + spell_type(TREE_TYPE(parameter));
    if (stdarg_p(TREE_TYPE(function)))
        parameters += ", ...";
    return spell_type(TREE_TYPE(TREE_TYPE(function))) + " " + source_name(function) + "(" +
           parameters + ")";
}

static std::vector<std::string> fortran_spellings(tree function)
{
    std::string name = source_name(function);
    if (source_is_main_program(function))
        return {name, "main", symbol_of(function)};
    if (tree host = decl_function_context(function))
        return {source_name(host) + "::" + name};
    return {name, symbol_of(function)};
}

/* C++ comes as it was written, and with its typedefs and template arguments resolved. */
static std::vector<std::string> spellings_of(tree function)
{
    if (lang_GNU_Fortran())
        return fortran_spellings(function);
    if (!lang_GNU_CXX())
        return {c_signature(function)};
    std::vector<std::string> spellings = {lang_hooks.decl_printable_name(function, 2)};
    if (strncmp(symbol_of(function), "_Z", 2) == 0)
        spellings.push_back(take(demangle_signature(symbol_of(function))));
    return spellings;
}

verdict source_judge(tree function, selection *rules)
{
    routine described = {};
    if (rules->count == 0) /* which spares spelling out every template of a large program */
        return selection_judge(rules, &described);

    std::vector<std::string> spellings = spellings_of(function);
    for (size_t i = 0; i < spellings.size(); i++)
        described.spellings[i] = spellings[i].c_str();
    described.language = lang_GNU_Fortran() ? ROUTINE_FORTRAN
                         : lang_GNU_CXX()   ? ROUTINE_CXX
                                            : ROUTINE_C;
    char path[PATH_MAX];
    struct error ignored;
    const char *file = DECL_SOURCE_FILE(function);
    described.file = file && path_absolute(path, file, &ignored) == 0 ? path : file;
    return selection_judge(rules, &described);
}
