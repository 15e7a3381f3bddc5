#include "agent/gptl/figures.h"

#include <inttypes.h>
#include <math.h>

#include "agent/gptl/columns.h"
#include "agent/gptl/settings.h"
#include "agent/gptl/ticks.h"
#include "support/text.h"

/* Scripts split headings at white space. */
static void put_percent_heading(FILE *sheet, const struct timer *reference)
{
    char heading[sizeof "%_of_12345"];
    snprintf(heading, sizeof heading, "%%_of_%.5s", reference->name);
    text_make_printable(heading);
    for (char *space = heading; (space = strchr(space, ' '));)
        *space = '_';
    fprintf(sheet, " %10s", heading);
}

void figures_put_headings(FILE *sheet, const struct timer *reference)
{
    fprintf(sheet, " %10s %8s", "Called", "Recurse");
    if (settings.cpu)
        fprintf(sheet, " %12s %12s %12s", "usr", "sys", "usr+sys");
    if (settings.wall) {
        fprintf(sheet, " %12s %12s %12s", "Wallclock", "max", "min");
        if (reference)
            put_percent_heading(sheet, reference);
        if (settings.overhead)
            fprintf(sheet, " %12s %12s", "self_OH", "parent_OH");
    }
    columns_put_headings(sheet);
    fputc('\n', sheet);
}

void figures_put_seconds(FILE *sheet, double seconds)
{
    if (isnan(seconds))
        fprintf(sheet, " %12s", "-");
    else
        fprintf(sheet, seconds > 0 && seconds < 1e-5 ? " %12.2e" : " %12.6f", seconds);
}

static struct arena_costs costs(void)
{
    const struct arena_header *arena = perfd_bridge_arena();
    return arena ? arena->costs : (struct arena_costs){0};
}

static double cost_of(uint64_t calls, uint64_t cost_ticks)
{
    return cost_ticks ? (double)calls * ticks_to_seconds(cost_ticks) / ARENA_COST_CALLS : NAN;
}

static uint64_t timed_calls(struct totals totals)
{
    return totals.laps.calls - totals.extras.untimed;
}

double figures_overhead(struct totals totals)
{
    return cost_of(timed_calls(totals), costs().timed) +
           cost_of(totals.extras.untimed, costs().untimed);
}

static void put_wallclock(FILE *sheet, struct totals totals, const struct timer *reference)
{
    bool was_timed = totals.laps.min_ticks <= totals.laps.max_ticks;
    figures_put_seconds(sheet, totals_seconds(&totals));
    figures_put_seconds(sheet, was_timed ? ticks_to_seconds(totals.laps.max_ticks) : 0);
    figures_put_seconds(sheet, was_timed ? ticks_to_seconds(totals.laps.min_ticks) : 0);
    if (reference) {
        double whole_s = timer_seconds(reference);
        if (whole_s > 0)
            fprintf(sheet, " %10.2f", 100 * totals_seconds(&totals) / whole_s);
        else
            fprintf(sheet, " %10s", "-");
    }
    if (settings.overhead) {
        double inside_s = cost_of(timed_calls(totals), costs().inner);
        figures_put_seconds(sheet, inside_s);
        figures_put_seconds(sheet, figures_overhead(totals) - inside_s);
    }
}

void figures_put(FILE *sheet, struct totals totals, const struct timer *reference)
{
    fprintf(sheet, " %10" PRIu64, totals.laps.calls);
    if (totals.extras.recursions > 0)
        fprintf(sheet, " %8" PRIu64, totals.extras.recursions);
    else
        fprintf(sheet, " %8s", "-");
    if (settings.cpu) {
        figures_put_seconds(sheet, totals.extras.cpu.user_s);
        figures_put_seconds(sheet, totals.extras.cpu.system_s);
        figures_put_seconds(sheet, totals.extras.cpu.user_s + totals.extras.cpu.system_s);
    }
    if (settings.wall)
        put_wallclock(sheet, totals, reference);
    columns_put(sheet, &totals);
    fputc('\n', sheet);
}
