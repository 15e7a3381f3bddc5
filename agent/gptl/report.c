/* timing.N. Scripts find their way in it by the titles of its sections and by its headings. */
#include <inttypes.h>
#include <sys/param.h>

#include "agent/core/quiet.h"
#include "agent/gptl/columns.h"
#include "agent/gptl/faults.h"
#include "agent/gptl/figures.h"
#include "agent/gptl/listed.h"
#include "agent/gptl/outline.h"
#include "agent/gptl/settings.h"
#include "agent/gptl/sheet.h"

#define INDENT 2
#define LARGEST_ID 999999

struct page {
    FILE *sheet;
    const struct crew *crew;
    const struct timer *reference; /* of percentages, or NULL */
    size_t width;                  /* of the names, with their indents */
};

static const char *const method_names[] = {
    [GPTLfirst_parent] = "first_parent",
    [GPTLlast_parent] = "last_parent",
    [GPTLmost_frequent] = "most_frequent",
    [GPTLfull_tree] = "full_tree",
};

static void put_preamble(FILE *sheet)
{
    if (settings.preamble)
        fprintf(sheet,
                "Print method was %s.\n\n"
                "Times are seconds, as of each timer's last stop. A line starts with ! if its\n"
                "timer is on, or with * if it has several parents; its figures cover them all.\n"
                "self_OH is the cost of timing that is part of the timer's own time, and\n"
                "parent_OH is the rest, which falls to its parent.\n"
                "perfq calltree has the MPI calls too.\n\n",
                method_names[settings.print_method]);
    float size, resident;
    if (GPTLget_procsiz(&size, &resident) == 0)
        fprintf(sheet, "Process size=%f MB rss=%f MB\n", size, resident);
}

static void measure_line(const struct timer *timer, size_t depth, void *context)
{
    struct page *page = context;
    page->width = MAX(page->width, depth * INDENT + timer->length);
}

static void put_line(const struct timer *timer, size_t depth, void *context)
{
    const struct page *page = context;
    const char *mark = timer->watch.started ? "!" : timer_has_several_parents(timer) ? "*" : " ";
    fprintf(page->sheet, "%s %*s", mark, (int)(depth * INDENT), "");
    sheet_put_name(page->sheet, timer->name, page->width - MIN(page->width, depth * INDENT));
    figures_put(page->sheet, timer_totals(timer), page->reference);
}

static bool put_tree(struct page page, const struct timers *timers)
{
    FILE *sheet = page.sheet;
    if (!outline_walk(timers, measure_line, &page))
        return false;
    if (timers->overlapped)
        fputs("\nWARNING: imperfect nesting in the next thread, so its timers have no tree", sheet);
    fprintf(sheet, "\nStats for thread %d:\n  %*s", timers->thread, (int)page.width, "");
    figures_put_headings(sheet, page.reference);
    if (!outline_walk(timers, put_line, &page))
        return false;

    struct totals sum = {0};
    TIMERS_FOREACH (timer, timers)
        totals_add(&sum, timer_totals(timer));
    fputs("\nOverhead sum =", sheet);
    figures_put_seconds(sheet, figures_overhead(sum));
    fprintf(sheet, " wallclock seconds\nTotal calls  = %" PRIu64 "\n", sum.laps.calls);
    columns_put_estimates(sheet, &sum.counts);
    return true;
}

static const struct timer *twin_of(const struct timer *timer, const struct timers *timers)
{
    return timers_find(timers, name_from_c(timer->name));
}

/* True for a timer that a later thread has too, but no earlier one. */
static bool is_first_of_several(const struct crew *crew, const struct timer *timer, int own_thread)
{
    CREW_FOREACH (timers, crew) {
        if (timers->thread != own_thread && twin_of(timer, timers))
            return timers->thread > own_thread;
    }
    return false;
}

static void put_twins(const struct page *page, const struct timer *timer)
{
    struct totals sum = {.laps.min_ticks = UINT64_MAX};
    CREW_FOREACH (timers, page->crew) {
        const struct timer *twin = twin_of(timer, timers);
        if (!twin)
            continue;
        fprintf(page->sheet, "%03d ", timers->thread);
        sheet_put_name(page->sheet, twin->name, page->width);
        figures_put(page->sheet, timer_totals(twin), page->reference);
        totals_add(&sum, timer_totals(twin));
    }
    fputs("SUM ", page->sheet);
    sheet_put_name(page->sheet, timer->name, page->width);
    figures_put(page->sheet, sum, page->reference);
    fputc('\n', page->sheet);
}

static void put_threads_side_by_side(struct page page)
{
    FILE *sheet = page.sheet;
    CREW_FOREACH (timers, page.crew) {
        TIMERS_FOREACH (timer, timers)
            page.width = MAX(page.width, timer->length);
    }
    fprintf(sheet, "\nSame stats sorted by timer for threaded regions:\nThd %*s", (int)page.width,
            "");
    figures_put_headings(sheet, page.reference);
    CREW_FOREACH (timers, page.crew) {
        TIMERS_FOREACH (timer, timers) {
            if (is_first_of_several(page.crew, timer, timers->thread))
                put_twins(&page, timer);
        }
    }
}

static void put_counted_name(FILE *sheet, uint64_t calls, int indent, const struct timer *timer)
{
    fprintf(sheet, "%8" PRIu64 " %*s", calls, indent, "");
    sheet_put_name(sheet, timer->name, 0);
    fputc('\n', sheet);
}

/* Each parent with its calls, and then the timer itself, indented. */
static void put_parents(FILE *sheet, const struct timers *timers)
{
    bool has_title = false;
    TIMERS_FOREACH (timer, timers) {
        if (!timer_has_several_parents(timer))
            continue;
        if (!has_title)
            fprintf(sheet, "\nMultiple parent info for thread %d:\n", timers->thread);
        has_title = true;
        for (const struct parent *parent = timer->parents; parent; parent = parent->next)
            put_counted_name(sheet, timer_calls_from(timer, parent), 0, parent->timer);
        put_counted_name(sheet, timer->watch.laps.calls, INDENT, timer);
        fputc('\n', sheet);
    }
}

/* Among instrumented functions, the first are main and others that have not returned yet. */
static const struct timer *first_timer(const struct crew *crew)
{
    TIMERS_FOREACH (timer, crew_table(crew, 0)) {
        if (timer->watch.region || timer->watch.laps.calls > 0)
            return timer;
    }
    return NULL;
}

/* False if a tree is missing. */
static bool put_sections(FILE *sheet, const struct crew *crew)
{
    struct page page = {sheet, crew, settings.percent ? first_timer(crew) : NULL, 0};
    bool is_whole = true;
    CREW_FOREACH (timers, crew)
        is_whole &= put_tree(page, timers);
    if (settings.by_thread && crew->count > 1)
        put_threads_side_by_side(page);
    CREW_FOREACH (timers, crew) {
        if (settings.parents && !timers->overlapped)
            put_parents(sheet, timers);
    }
    return is_whole;
}

static int write_report(const char *path, const char *function)
{
    KEEP_ERRNO;
    if (fault_too_early(function))
        return -1;
    AUTO_LISTED const struct crew *crew = listed_timers(function);
    FILE *sheet = sheet_open(path, function);
    put_preamble(sheet);
    bool is_whole = put_sections(sheet, crew);
    if (sheet_close(sheet, path, function) < 0)
        return -1;
    return is_whole ? 0 : fault_error(function, "no memory for the trees of %s", path);
}

int GPTLpr_file(const char *path)
{
    OWN_CALLS;
    return write_report(path, __func__);
}

int GPTLpr(int id)
{
    OWN_CALLS;
    char path[32];
    snprintf(path, sizeof path, "timing.%d", id);
    return write_report(id < 0 || id > LARGEST_ID ? "stderr" : path, __func__);
}
