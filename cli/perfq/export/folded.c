#include "cli/perfq/export/folded.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "cli/perfq/render/output.h"
#include "cli/perfq/render/whole_file.h"
#include "cli/perfq/samples/graft.h"
#include "support/text.h"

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
    CLEANUP(whole_file_close) struct whole_file file = {0};
    if (whole_file_open(&file, path, error) < 0)
        return -1;
    write_folded(file.stream, calls);
    return whole_file_commit(&file, error);
}

int folded_export(struct request *request, const char *path)
{
    AUTO_CALLS struct calls calls = {0};
    if (request->options.given & OPTION_SAMPLED
            ? graft_only_samples(&calls, request) < 0
            : calls_read(&calls, request) < 0 || graft_samples(&calls, request) < 0)
        return -1;
    if (path)
        return write_file(path, &calls, &request->error);
    write_folded(stdout, &calls);
    output_failed();
    return 0;
}
