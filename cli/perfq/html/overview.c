#include <string.h>

#include "cli/perfq/findings/command.h"
#include "cli/perfq/findings/findings.h"
#include "cli/perfq/findings/split.h"
#include "cli/perfq/html/parts.h"
#include "sql/reports/report_sql.h"

static json_t *selection_json(const struct options *options)
{
    json_t *ranges = json_array();
    for (size_t i = 0; i < options->ranks.ranges.count; i++) {
        struct rank_range range = options->ranks.ranges.items[i];
        json_array_append_new(ranges,
                              json_pack("[I, I]", (json_int_t)range.first, (json_int_t)range.last));
    }
    return ranges;
}

json_t *part_run(struct request *request)
{
    AUTO_STATEMENT sqlite3_stmt *library = request_row(request, sql_reports_html_library);
    if (!library)
        return NULL;
    const struct run *run = request->run;
    const struct run_status *status = &request->status;
    AUTO_FREE char *name = request->job.runs.count > 1 ? must_format("%s.%d", run->job, run->number)
                                                       : must_strdup(run->job);
    AUTO_FREE char *bare = command_for_run(request, "");
    json_t *about = json_object();
    json_object_set_new(about, "name", value_of_prose(name));
    json_object_set_new(about, "program", value_of_text(run->program));
    json_object_set_new(about, "command", value_of_text(status->command));
    json_object_set_new(about, "user", value_of_text(run->user));
    json_object_set_new(about, "mpi_library", value_of_column(library, 0));
    json_object_set_new(about, "state", json_string(run_state(run)));
    json_object_set_new(about, "start", json_from_measure(run->start));
    json_object_set_new(about, "elapsed_s",
                        run->elapsed_s < 0 ? json_null() : json_from_measure(run->elapsed_s));
    json_object_set_new(about, "nodes", json_integer(status->nodes));
    json_object_set_new(about, "ranks_expected", json_integer(status->ranks_expected));
    json_object_set_new(about, "ranks_reported", json_integer(status->ranks_reported));
    json_object_set_new(about, "selected", selection_json(&request->options));
    json_object_set_new(about, "naming", value_of_prose(strstr(bare, "--job")));
    json_object_set_new(about, "warnings", value_of_texts(&request->warnings));
    return about;
}

static json_t *finding_json(const struct finding *finding)
{
    return json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "kind", value_of_text(finding->kind), "title",
        value_of_prose(finding->title), "detail", value_of_prose(finding->detail), "site",
        value_of_text(finding->site), "command", value_of_prose(finding->command), "seconds",
        json_from_measure(finding->seconds), "share", json_from_measure(finding->share));
}

json_t *part_overview(struct request *request)
{
    AUTO_SPLIT struct split split = {0};
    AUTO_FINDINGS struct findings findings = {0};
    if (split_read(&split, request) < 0 || findings_collect(&findings, request) < 0)
        return NULL;
    json_t *list = json_array();
    for (size_t i = 0; i < findings.all.count; i++)
        json_array_append_new(list, finding_json(&findings.all.items[i]));
    json_t *overview = split_json(&split);
    json_object_set_new(overview, "not_measured", value_of_texts(&split.unmeasured));
    json_object_set_new(overview, "findings", list);
    json_object_set_new(overview, "is_partial", json_boolean(findings.is_partial));
    return overview;
}
