#include "cli/cc/options.h"

#include <stddef.h>

#include "support/flags.h"

const char options_usage[] =
    "Usage: perfd-cc [-u] [--select FILE] COMPILER [ARG]...\n"
    "       perfd-cc --select FILE --unmatched BINARY...\n"
    "\n"
    "Compiles and links a program so that it records where its time goes. perfq shows the\n"
    "results. COMPILER is GCC or clang, or an MPI wrapper around one.\n"
    "\n"
    "  -u, --user-functions  time every function of yours that is not inlined\n"
    "      --select FILE     time the routines and loops that a TAU selection file picks\n"
    "      --unmatched       list the file's rules that matched nothing in a finished build\n"
    "  -h, --help            show this text\n"
    "      --version         show the version\n"
    "\n"
    "Examples:\n"
    "  perfd-cc -u mpicc -O2 app.c -o app\n"
    "  make CC=\"perfd-cc -u mpicc\" FC=\"perfd-cc -u mpifort\"\n"
    "  perfd-cc --select loops.tau g++ -O3 multiply.cc\n";

enum {
    SELECT = 256,
    UNMATCHED,
    VERSION
};

static const struct option known[] = {
    {"user-functions", no_argument, NULL, 'u'},  {"select", required_argument, NULL, SELECT},
    {"unmatched", no_argument, NULL, UNMATCHED}, {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},     {0},
};

static int check(const struct options *options, struct error *error)
{
    if (options->select && !options->select[0])
        return error_set(error, "--select needs a file");
    if (options->unmatched && !options->select)
        return error_set(error, "--unmatched needs --select FILE");
    if (!options->words[0])
        return error_set(error, "no %s was named", options->unmatched ? "binary" : "compiler");
    return 0;
}

int options_parse(struct options *options, int argc, char **argv, struct error *error)
{
    *options = (struct options){0};
    for (int flag; (flag = flags_next(argc, argv, "+:uh", known, error)) != FLAGS_END;) {
        if (flag == FLAGS_WRONG)
            return -1;
        if (flag == SELECT && options->select)
            return error_set(error, "--select is given twice; put the rules in one file");
        options->select = flag == SELECT ? optarg : options->select;
        options->user_functions |= flag == 'u';
        options->unmatched |= flag == UNMATCHED;
        options->help |= flag == 'h';
        options->version |= flag == VERSION;
    }
    options->words = argv + optind;
    return options->help || options->version ? 0 : check(options, error);
}
