#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/perfq/output.h"
#include "cli/perfq/report.h"
#include "cli/perfq/samples/graft.h"
#include "cli/perfq/suggest.h"
#include "support/text.h"

static const char *const targets[] = {"folded", NULL};

/* Upwards, so that no path that took time vanishes. */
static int64_t microseconds(double seconds)
{
    double nanoseconds = round(seconds * 1e9);
    return (int64_t)ceil(nanoseconds / 1e3);
}

/* The format has no way to quote, so a name must not hold what ends a line. */
static void write_folded(FILE *file, const struct calls *calls)
{
    for (size_t i = 0; i < calls->routines.count; i++)
        text_make_printable(calls->routines.items[i]->step);
    AUTO_FREE struct branch **outline = tree_outline(&calls->tree, NULL, NULL);
    for (size_t i = 0; i < calls->tree.branches.count && !ferror(file); i++) {
        int64_t count = microseconds(outline[i]->figures.excl_s);
        AUTO_FREE char *path = count > 0 ? branch_path(outline[i]) : NULL;
        if (path)
            fprintf(file, "%s %" PRId64 "\n", path, count);
    }
}

static int write_file(const char *path, const struct calls *calls, struct error *error)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return error_errno(error, "cannot write %s", path);
    write_folded(file, calls);
    bool failed = ferror(file);
    return fclose(file) != 0 || failed ? error_errno(error, "cannot write %s", path) : 0;
}

static int check_usage(const struct options *options, struct error *error)
{
    if (!options->to)
        return error_set(error, "export needs --to FORMAT (see: perfq export --help)");
    if (suggest_or_find(error, "--to value", options->to, targets) < 0)
        return -1;
    return options_refuse(options, OPTION_FORMAT, "export", error);
}

static int print(struct request *request)
{
    if (check_usage(&request->options, &request->error) < 0)
        return request_misused(request);
    AUTO_CALLS struct calls calls = {0};
    if (request->options.given & OPTION_SAMPLED
            ? graft_only_samples(&calls, request) < 0
            : calls_read(&calls, request) < 0 || graft_samples(&calls, request) < 0)
        return -1;
    const char *path = request->options.output;
    if (path && strcmp(path, "-") != 0)
        return write_file(path, &calls, &request->error);
    write_folded(stdout, &calls);
    output_failed();
    return 0;
}

const struct report report_export = {
    .name = "export",
    .purpose = "The call paths as a file for flame-graph tools",
    .help = "  --to folded       A line for each path: its names joined by ';', and its\n"
            "                    exclusive microseconds, summed over ranks and threads.\n"
            "                    If only MPI was timed, sampled stacks divide the rest\n"
            "  --sampled         Sampled stacks alone, with MPI calls under their callers\n"
            "  -o, --output PATH Where to write; default: standard output\n\n"
            "Examples:\n"
            "  perfq export --to folded --rank 0\n",
    .options = OPTIONS_OF_RUN | OPTION_TO | OPTION_OUTPUT | OPTION_SAMPLED,
    .print = print,
};
