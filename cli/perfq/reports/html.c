#include <string.h>
#include <sys/param.h>

#include "build_config.h"
#include "cli/perfq/html/page.h"
#include "cli/perfq/html/parts.h"
#include "cli/perfq/render/output.h"
#include "cli/perfq/render/whole_file.h"
#include "cli/perfq/report.h"

/* The timeline gets what the other parts leave of this. */
#define ROOM 4700000
#define LEAST_TIMELINE_ROOM 600000

static bool add(json_t *data, const char *name, json_t *part)
{
    return part && json_object_set_new(data, name, part) == 0;
}

static bool add_traced_parts(json_t *data, struct request *request, struct window window)
{
    size_t used = MIN(page_frame_size() + value_size(data), ROOM - LEAST_TIMELINE_ROOM);
    json_t *times = NULL;
    return add(data, "timeline", part_timeline(request, window, ROOM - used, &times)) &&
           add(data, "times", times ? times : part_mean_times(request));
}

/* The overview is first, so that its findings are the summary's. The run is last, with all that
 * the others had to warn of. */
static json_t *gather(struct request *request, struct window window)
{
    json_auto_t *data = json_pack("{s:s}", "version", PERFD_VERSION);
    bool is_whole = add(data, "overview", part_overview(request)) &&
                    add(data, "profile", part_profile(request)) &&
                    add(data, "balance", part_balance(request)) &&
                    add(data, "counters", part_counters(request)) &&
                    add(data, "flames", part_flames(request)) &&
                    add(data, "matrix", part_matrix(request)) &&
                    add(data, "series", part_series(request, window)) &&
                    add(data, "sizes", part_sizes(request)) &&
                    add_traced_parts(data, request, window) && add(data, "run", part_run(request));
    return is_whole ? TAKE(data) : NULL;
}

static int write_file(const char *path, const json_t *data, struct request *request)
{
    CLEANUP(whole_file_close) struct whole_file file = {0};
    if (whole_file_open(&file, path, &request->error) < 0)
        return -1;
    page_write(file.stream, data);
    if (whole_file_commit(&file, &request->error) < 0)
        return -1;
    int64_t size = (int64_t)(page_frame_size() + value_size(data));
    texts_add(&request->notes, "wrote %s (%s); open it in any browser", path,
              SPELL(cell_integer(size), COLUMN_BYTES));
    return 0;
}

static int check_usage(const struct options *options, struct error *error)
{
    if (!options->output && isatty(STDOUT_FILENO))
        return error_set(error, "html needs a file to write, such as: -o report.html");
    return options_refuse(options, OPTION_FORMAT, "html", error);
}

static int print(struct request *request)
{
    const struct options *options = &request->options;
    struct window window;
    if (check_usage(options, &request->error) < 0 || window_read(&window, request, options->to) < 0)
        return request_misused(request);
    json_auto_t *data = gather(request, window);
    if (!data)
        return -1;
    const char *path = options->output;
    if (path && strcmp(path, "-") != 0)
        return write_file(path, data, request);
    page_write(stdout, data);
    output_failed();
    return 0;
}

const struct report report_html = {
    .name = "html",
    .purpose = "The run as one web page with charts, which works offline",
    .help = "The page has the findings, the profile, a flame graph, the balance over ranks,\n"
            "the matrix, counters, series and histograms; and a timeline if the job ran with\n"
            "perfd-wrap --trace. A large trace is coarsened; fewer ranks or a shorter time\n"
            "bring back every call and message.\n\n"
            "  -o, --output FILE Where to write; default: standard output, unless that is\n"
            "                    a terminal\n"
            "  --from TIME       A window for the timeline and the series, such as\n"
            "  --until TIME      --from 2.5 --until 2.6; --to is the same as --until\n\n"
            "Examples:\n"
            "  perfq html -o report.html\n"
            "  perfq html --rank 0-3 --from 1.5 --until 2 -o detail.html\n",
    .options = OPTION_RANK | OPTION_OUTPUT | OPTIONS_OF_WINDOW,
    .print = print,
};
