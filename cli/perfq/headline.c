#include "cli/perfq/headline.h"

#include <inttypes.h>
#include <string.h>

#include "cli/perfq/render/output.h"
#include "cli/perfq/render/width.h"

#define LONGEST_COMMAND 48

static char *describe_ranks(const struct run_status *status)
{
    if (status->ranks_reported < status->ranks_expected)
        return must_format("%" PRId64 " of %" PRId64 " ranks", status->ranks_reported,
                           status->ranks_expected);
    return must_format("%" PRId64 " rank%s", status->ranks_expected,
                       plural(status->ranks_expected));
}

void headline_print(const struct request *request)
{
    const struct run *run = request->run;
    const struct run_status *status = &request->status;
    AUTO_FREE char *name = request->job.runs.count > 1 ? must_format("%s.%d", run->job, run->number)
                                                       : must_strdup(run->job);
    AUTO_FREE char *whole = utf8_printable(*status->command ? status->command : run->program);
    AUTO_FREE char *command = utf8_shorten(whole, LONGEST_COMMAND);
    AUTO_FREE char *ranks = describe_ranks(status);
    const char *link = run_is_running(run) ? "for" : "after";
    AUTO_FREE char *time =
        run->elapsed_s < 0 ? must_strdup("") : must_format(" %s %.3f s", link, run->elapsed_s);
    output_line(STYLE_BOLD, "Job %s: %s", name, command);
    output_line(STYLE_PLAIN, "%s on %" PRId64 " node%s, %s%s", ranks, status->nodes,
                plural(status->nodes), run_state(run), time);
    if (request->narrowing) {
        output_line(STYLE_PLAIN, "%s", request->narrowing);
    } else if (request->options.given & OPTION_RANK) {
        AUTO_FREE char *selected = rank_set_text(&request->options.ranks);
        output_line(STYLE_PLAIN, "Showing only rank%s %s", strpbrk(selected, ",-") ? "s" : "",
                    selected);
    }
    putchar('\n');
}

json_t *headline_json(const struct request *request)
{
    json_t *warnings = json_array();
    for (size_t i = 0; i < request->warnings.count; i++)
        json_array_append_new(warnings, json_from_text(request->warnings.items[i]));
    if (!request->merge)
        return json_pack("{s:{s:n, s:n, s:n, s:o}}", "run", "job", "ranks_expected",
                         "ranks_reported", "warnings", warnings);

    const struct run *run = request->run;
    json_t *about = json_object();
    json_object_set_new(about, "job", json_from_text(run->job));
    json_object_set_new(about, "run", json_integer(run->number));
    json_object_set_new(about, "program", json_from_text(run->program));
    json_object_set_new(about, "state", json_string(run_state(run)));
    json_object_set_new(about, "nodes", json_integer(request->status.nodes));
    json_object_set_new(about, "ranks_expected", json_integer(request->status.ranks_expected));
    json_object_set_new(about, "ranks_reported", json_integer(request->status.ranks_reported));
    if (request->options.given & OPTION_OVERHEAD)
        json_object_set_new(about, "overhead", overhead_json(&request->status.overhead));
    json_object_set_new(about, "warnings", warnings);
    return json_pack("{s:o}", "run", about);
}
