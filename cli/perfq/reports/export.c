#include <string.h>
#include <sys/stat.h>

#include "cli/perfq/export/chrome.h"
#include "cli/perfq/export/folded.h"
#include "cli/perfq/export/otf2/archive.h"
#include "cli/perfq/export/perfetto.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/render/whole_file.h"
#include "cli/perfq/report.h"
#include "support/suggest.h"
#include "support/text.h"

enum target {
    FOLDED,
    OTF2,
    PERFETTO
};

static const char *const targets[] = {
    [FOLDED] = "folded", [OTF2] = "otf2", [PERFETTO] = "perfetto", NULL};

/* The target, or -1. */
static int check_usage(const struct options *options, const char *path, struct error *error)
{
    if (!options->to)
        return error_set(error, "export needs --to FORMAT (see: perfq export --help)");
    int target = suggest_or_find(error, "--to value", options->to, targets);
    if (target < 0 || options_refuse(options, OPTION_FORMAT, "export", error) < 0)
        return -1;
    AUTO_FREE char *where = must_format("--to %s", targets[target]);
    if (options_refuse(options, target == FOLDED ? OPTION_FROM | OPTION_UNTIL : OPTION_SAMPLED,
                       where, error) < 0)
        return -1;
    if (target == OTF2 && !path)
        return error_set(error, "--to otf2 writes several files, so it needs -o DIRECTORY");
    if (target == PERFETTO && !path && isatty(STDOUT_FILENO))
        return error_set(error, "--to perfetto is not for a terminal; name a file with -o");
    return target;
}

/* The caller frees it. */
static char *file_at(const char *path)
{
    if (text_ends_with(path, "/"))
        mkdir(path, ACCESSPERMS); /* if this fails, so does the file, with the reason */
    struct stat status;
    bool is_directory = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    return must_format("%s%s", path, is_directory ? "/traces.pftrace" : "");
}

static int write_perfetto(struct excerpt *excerpt, const char *path)
{
    struct error *error = &excerpt->request->error;
    if (!path) {
        int result = perfetto_write(excerpt, stdout);
        output_failed();
        return result;
    }
    AUTO_FREE char *name = file_at(path);
    CLEANUP(whole_file_close) struct whole_file file = {0};
    if (whole_file_open(&file, name, error) < 0)
        return -1;
    if (file.draft)
        excerpt_catch_signals();
    int result = text_ends_with(name, ".json") ? chrome_write(excerpt, file.stream)
                                               : perfetto_write(excerpt, file.stream);
    return result < 0 ? -1 : whole_file_commit(&file, error);
}

static int export_trace(struct request *request, enum target target, const char *path)
{
    AUTO_TRACED_RUN struct traced_run run = {0};
    struct excerpt excerpt = {.request = request, .run = &run};
    if (window_read(&excerpt.window, request, NULL) < 0 ||
        (target == OTF2 && archive_check_place(path, &request->error) < 0) ||
        traced_run_open(&run, request) < 0 ||
        (target == OTF2 ? archive_write(&excerpt, path) : write_perfetto(&excerpt, path)) < 0)
        return -1;
    traced_run_review(&run, request);
    if (excerpt.events == 0 && !output_failed())
        texts_add(&request->warnings, "the export is empty: the trace has no such events");
    return 0;
}

static int print(struct request *request)
{
    const char *output = request->options.output;
    const char *path = output && strcmp(output, "-") != 0 ? output : NULL;
    int target = check_usage(&request->options, path, &request->error);
    if (target < 0)
        return request_misused(request);
    return target == FOLDED ? folded_export(request, path) : export_trace(request, target, path);
}

const struct report report_export = {
    .name = "export",
    .purpose = "The trace for Vampir, Scalasca or Perfetto; paths for flame graphs",
    .help = "  --to otf2         The trace (perfd-wrap --trace) as PATH/traces.otf2, for\n"
            "                    Vampir and Scalasca; with -o NAME.otf2, under that name\n"
            "  --to perfetto     The trace as one file, for ui.perfetto.dev; in Chrome's\n"
            "                    JSON format if PATH ends in .json\n"
            "  --from TIME       A window of the trace, such as --from 0.5 --until 2min\n"
            "  --until TIME\n"
            "  --to folded       A line for each path: its names joined by ';', and its\n"
            "                    exclusive microseconds, summed over ranks and threads.\n"
            "                    If only MPI was timed, sampled stacks divide the rest\n"
            "  --sampled         Sampled stacks alone, with MPI calls under their callers\n"
            "  -o, --output PATH Where to write; default: standard output\n\n"
            "Examples:\n"
            "  perfq export --to otf2 -o app-trace\n"
            "  perfq export --to perfetto --rank 0-15 --until 10 -o app.pftrace\n"
            "  perfq export --to folded --rank 0\n",
    .options =
        OPTIONS_OF_RUN | OPTION_TO | OPTION_OUTPUT | OPTION_SAMPLED | OPTION_FROM | OPTION_UNTIL,
    .print = print,
};
