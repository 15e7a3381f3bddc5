/* The functions of gptlmpi.h, and timing.summary. */
#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "agent/core/quiet.h"
#include "agent/gptl/faults.h"
#include "agent/gptl/listed.h"
#include "agent/gptl/running.h"
#include "agent/gptl/sheet.h"
#include "agent/gptl/spread.h"
#include "agent/gptl/summary.h"
#include "support/cleanup.h"

static void put_place(FILE *sheet, struct extreme extreme, bool with_thread)
{
    fprintf(sheet, " (%6d", extreme.rank);
    if (with_thread)
        fprintf(sheet, " %5d", extreme.thread);
    fputc(')', sheet);
}

static void put_spread(FILE *sheet, const struct spread *spread, bool with_threads)
{
    if (spread->still_on > 0) {
        fprintf(sheet, " NOT PRINTED: still on in %" PRIu64 " threads\n", spread->still_on);
        return;
    }
    double deviation = spread->ranks > 1 ? sqrt(spread->squares / (double)(spread->ranks - 1)) : 0;
    fprintf(sheet, " %8" PRIu64 " %6" PRIu64 " %9.3f %9.3f", spread->calls, spread->ranks,
            spread->mean_s, deviation);
    fprintf(sheet, " %9.3f", spread->seconds.most.value);
    put_place(sheet, spread->seconds.most, with_threads);
    fprintf(sheet, " %9.3f", spread->seconds.least.value);
    put_place(sheet, spread->seconds.least, with_threads);
    for (size_t i = 0; i < columns_count(); i++) {
        const struct range *range = &spread->columns[i];
        columns_put_value(sheet, i, range->is_known ? range->most.value : NAN);
        put_place(sheet, range->most, with_threads);
        columns_put_value(sheet, i, range->is_known ? range->least.value : NAN);
        put_place(sheet, range->least, with_threads);
    }
    fputc('\n', sheet);
}

static void put_summary(FILE *sheet, const struct spreads *spreads, int ranks, int own_threads)
{
    size_t width = strlen("name");
    for (size_t i = 0; i < spreads->count; i++)
        width = MAX(width, strlen(spreads->items[i].name));
    const char *thread = spreads->has_threads ? "thread" : "";
    fprintf(sheet,
            "Total ranks in communicator=%d\n"
            "nthreads on rank 0=%d\n"
            "Times are seconds. A rank's time is that of its slowest thread; the mean and the\n"
            "deviation are over the ranks that have the timer, and the extremes over threads.\n\n"
            "%-*s   ncalls nranks mean_time   std_dev   wallmax (rank  %s)   wallmin (rank  %s)",
            ranks, own_threads, (int)width, "name", thread, thread);
    for (size_t i = 0; i < columns_count(); i++)
        fprintf(sheet, " %11smax (rank  %s) %11smin (rank  %s)", columns_heading(i), thread,
                columns_heading(i), thread);
    fputc('\n', sheet);
    struct counts all = {0};
    for (size_t i = 0; i < spreads->count; i++) {
        sheet_put_name(sheet, spreads->items[i].name, width);
        put_spread(sheet, &spreads->items[i], spreads->has_threads);
        all.estimated |= spreads->items[i].estimated;
    }
    columns_put_estimates(sheet, &all);
}

static int write_summary(comm_word comm, const char *path, const char *function)
{
    KEEP_ERRNO;
    CLEANUP(ranks_close) struct ranks ranks = {0};
    if (fault_too_early(function) || ranks_open(&ranks, comm, function) < 0)
        return -1;
    CLEANUP(spreads_clear) struct spreads spreads = {0};
    AUTO_LISTED const struct crew *crew = listed_timers(function);
    spreads_gather(&spreads, crew, &ranks);
    int result = spreads.is_partial ? fault_error(function, "not all timers could be gathered") : 0;
    if (ranks.own > 0)
        return result;
    FILE *sheet = sheet_open(path, function);
    put_summary(sheet, &spreads, ranks.count, crew->count);
    return sheet_close(sheet, path, function) < 0 ? -1 : result;
}

int GPTLpr_summary(comm_word comm)
{
    OWN_CALLS;
    return write_summary(comm, "timing.summary", __func__);
}

int GPTLpr_summary_file(comm_word comm, const char *path)
{
    OWN_CALLS;
    return write_summary(comm, path, __func__);
}

/* The other ranks wait, so a timer that fails must not keep this one from the barrier. */
int GPTLbarrier(comm_word comm, const char *name)
{
    int started = running_start(name_from_c(name), NULL, PROBE_ORIGIN);
    int passed = ranks_barrier(comm, __func__);
    int stopped = started < 0 ? -1 : running_stop(name_from_c(name), NULL, PROBE_ORIGIN);
    return MIN(passed, stopped);
}
