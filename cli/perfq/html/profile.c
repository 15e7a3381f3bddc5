#include "cli/perfq/html/parts.h"
#include "cli/perfq/samples/samples.h"
#include "sql/reports/report_sql.h"

#define ROOM 400000

json_t *part_profile(struct request *request)
{
    AUTO_FREE char *timing = samples_timing_sql(sql_reports_timing, false, false);
    AUTO_FREE char *sql = must_format("WITH listed AS (%s)\n%s", timing, sql_reports_html_profile);
    json_auto_t *routines = value_of_query(request, sql, ROOM);
    json_auto_t *samples =
        routines ? value_of_query(request, sql_reports_html_samples, SIZE_MAX) : NULL;
    AUTO_TEXTS struct texts gaps = {0};
    if (!samples || samples_read_gaps(request, &gaps) < 0)
        return NULL;
    return json_pack("{s:O, s:O, s:o}", "routines", routines, "samples", samples, "sample_gaps",
                     value_of_texts(&gaps));
}
