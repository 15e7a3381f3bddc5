#include "cli/perfq/traced_run.h"

#include <string.h>

#include "sql/layout.h"
#include "sql/reports/report_sql.h"

#define NOTABLE_NS 1000000
#define MOST_FILES_NAMED 3

static const char *spell_ns(int64_t ns, struct spelling *room)
{
    return cell_for_people(cell_real((double)ns / 1e9), COLUMN_DURATION, room);
}

/* Returns whether there are any. */
static bool warn_of_missing_ranks(const struct trace_contents *contents, struct request *request)
{
    CLEANUP(rank_set_clear) struct rank_set missing = {0};
    int64_t next = 0;
    for (size_t i = 0; i <= contents->strand_count; i++) {
        int64_t rank =
            i < contents->strand_count ? contents->strands[i].rank : request->status.ranks_expected;
        if (rank > next)
            rank_set_add(&missing, next, rank - 1);
        next = rank + 1;
    }
    if (missing.ranges.count == 0)
        return false;
    AUTO_FREE char *ranks = rank_set_text(&missing);
    texts_add(&request->warnings, "the trace has nothing of rank%s %s",
              strpbrk(ranks, ",-") ? "s" : "", ranks);
    return true;
}

static void name_missing_files(struct request *request)
{
    const struct hosts *hosts = &merge_target(request->merge)->hosts;
    AUTO_TEXTS struct texts missing = {0};
    for (size_t i = 0; i < hosts->all.count; i++) {
        AUTO_FREE char *path = must_format("%s" LAYOUT_TRACE, hosts->all.items[i].stem);
        if (access(path, F_OK) < 0 && errno == ENOENT)
            texts_add(&missing, "%s", path);
    }
    AUTO_FREE char *paths = texts_join(&missing, ", ", MOST_FILES_NAMED);
    if (missing.count > 0)
        texts_add(&request->warnings, "%s %s missing", paths, missing.count == 1 ? "is" : "are");
}

int traced_run_open(struct traced_run *run, struct request *request)
{
    /* The counts are read first, since a running job's trace only grows. */
    AUTO_STATEMENT sqlite3_stmt *stored =
        request_open_run(request) < 0 ? NULL : request_query(request, sql_reports_trace_stored);
    if (!stored)
        return -1;
    int step = sqlite3_step(stored);
    run->trace = trace_open(request->run->directory, &request->warnings, &request->error);
    if (!run->trace)
        return -1;
    for (; step == SQLITE_ROW; step = sqlite3_step(stored))
        trace_expect(run->trace, sqlite3_column_int64(stored, 0),
                     (uint64_t)sqlite3_column_int64(stored, 1));
    run->contents = trace_contents(run->trace);
    run->replay = replay_create(run->trace);
    if (warn_of_missing_ranks(run->contents, request))
        name_missing_files(request);
    int64_t spread = replay_tally(run->replay).clock_spread_ns;
    if (spread >= NOTABLE_NS)
        texts_add(&request->notes, "the nodes' clocks were up to %s apart, and have been aligned",
                  spell_ns(spread, &(struct spelling){{0}}));
    return 0;
}

void traced_run_review(const struct traced_run *run, struct request *request)
{
    struct replay_tally tally = replay_tally(run->replay);
    if (tally.unmatched)
        texts_add(&request->warnings, "%s of %s receives have no send in the trace",
                  SPELL(cell_integer((int64_t)tally.unmatched), COLUMN_COUNT),
                  SPELL(cell_integer((int64_t)tally.receives), COLUMN_COUNT));
    if (tally.longest_delay_ns >= NOTABLE_NS)
        texts_add(&request->warnings,
                  "the clocks could not be aligned exactly; receives were put off by up to %s, to "
                  "come after their sends",
                  spell_ns(tally.longest_delay_ns, &(struct spelling){{0}}));
}

void traced_run_close(struct traced_run *run)
{
    replay_destroy(run->replay);
    if (run->trace)
        trace_close(run->trace);
}
