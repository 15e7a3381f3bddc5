/* Each round cuts the run into windows, finds offsets in each, and adds a line through them to the
 * clocks. One window takes out the offset, two the drift, and more the changes of drift. */
#include "sql/trace/replay/clocks.h"

#include <math.h>
#include <sys/param.h>

#include "sql/trace/replay/offsets.h"

#define INIT_SPREAD_NS 10000000 /* ranks that leave MPI_Init within this may well be in step */
#define MOST_DRIFT 0.02         /* no real clock has more, and it would falsify durations */
#define MOST_WINDOWS 64
#define MOST_ROUNDS 32
#define GOOD_PROGRESS 0.8 /* a round that leaves less of the fault is repeated */

struct anchor {
    int64_t time_ns, offset_ns;
};

/* On the node's own clock; empty if first > last. */
struct extent {
    int64_t first_ns, last_ns;
};

struct correction {
    ARRAY(struct anchor) anchors;
    struct extent known; /* beyond which nothing says how the clock runs */
};

struct fit {
    struct meetings meetings;
    struct offsets_problem whole;
    struct aligned_clock *clocks;
    int64_t *times_ns;
};

static struct extent *empty_extents(size_t count)
{
    struct extent *extents = must_calloc(count, sizeof *extents);
    for (size_t i = 0; i < count; i++)
        extents[i] = (struct extent){INT64_MAX, INT64_MIN};
    return extents;
}

static void extend(struct extent *extent, int64_t first_ns, int64_t last_ns)
{
    *extent = (struct extent){MIN(extent->first_ns, first_ns), MAX(extent->last_ns, last_ns)};
}

static struct aligned_clock *wall_clocks(const struct trace_contents *contents)
{
    AUTO_FREE struct extent *lives = empty_extents(contents->node_count);
    for (size_t i = 0; i < contents->strand_count; i++) {
        const struct trace_strand *strand = &contents->strands[i];
        if (strand->events)
            extend(&lives[strand->node], strand->first_ns, strand->last_ns);
    }
    struct aligned_clock *clocks = must_calloc(contents->node_count, sizeof *clocks);
    for (size_t i = 0; i < contents->node_count; i++) {
        if (lives[i].first_ns >= lives[i].last_ns)
            continue;
        clocks[i].first_ns = lives[i].first_ns;
        clocks[i].pieces_per_ns = CLOCK_PIECES / (double)(lives[i].last_ns - lives[i].first_ns);
    }
    return clocks;
}

static double measure_fault(struct fit *fit)
{
    for (size_t i = 0; i < fit->meetings.marks.count; i++) {
        const struct mark *mark = &fit->meetings.marks.items[i];
        fit->times_ns[i] = aligned_clock_read(&fit->clocks[mark->node], mark->time_ns);
    }
    return offsets_fault_ns(&fit->whole);
}

static bool overlap(const struct stay *stays, size_t count)
{
    int64_t entry = 0, exit = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        entry = MAX(entry, stays[i].last_entry_ns);
        exit = stays[i].first_exit_ns ? MIN(exit, stays[i].first_exit_ns) : exit;
    }
    return entry <= exit;
}

/* Messages that go only one way bound an offset on one side. Ranks leave MPI_Init together, though
 * the standard does not promise it, so that is the first guess for a clock that is plainly wrong.
 */
static void start_from_init(struct fit *fit)
{
    const struct stay *inits = fit->meetings.inits;
    AUTO_FREE int64_t *exits = must_calloc(fit->whole.node_count, sizeof *exits);
    size_t count = 0;
    for (size_t i = 0; i < fit->whole.node_count; i++) {
        if (inits[i].first_exit_ns)
            exits[count++] = inits[i].first_exit_ns;
    }
    int64_t usual = offsets_median(exits, count);
    for (size_t i = 0; i < fit->whole.node_count; i++) {
        int64_t offset = bounded_offset(usual - inits[i].first_exit_ns);
        if (!inits[i].first_exit_ns || llabs(offset) <= INIT_SPREAD_NS)
            continue;
        for (size_t knot = 0; knot <= CLOCK_PIECES; knot++)
            fit->clocks[i].offsets_ns[knot] = offset;
    }
}

static int earliest_first(const void *left, const void *right)
{
    const struct meeting *a = left, *b = right;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static void sort_meetings(struct fit *fit)
{
    struct meeting *list = fit->meetings.list.items;
    for (size_t i = 0; i < fit->meetings.list.count; i++)
        list[i].time_ns = fit->times_ns[list[i].ends - fit->whole.marks];
    qsort(list, fit->meetings.list.count, sizeof *list, earliest_first);
}

/* The typical node keeps its time. */
static void solve_window(const struct offsets_problem *window, struct correction *corrections)
{
    size_t nodes = window->node_count, present = 0;
    AUTO_FREE struct extent *seen = empty_extents(nodes);
    for (const struct meeting *at = window->meetings; at < window->meetings + window->meeting_count;
         at++) {
        for (const struct mark *mark = at->starts; mark < at->after; mark++)
            extend(&seen[mark->node], mark->time_ns, mark->time_ns);
    }
    AUTO_FREE int64_t *offsets = must_calloc(2 * nodes, sizeof *offsets);
    offsets_solve(window, offsets);
    for (size_t i = 0; i < nodes; i++) {
        if (seen[i].first_ns <= seen[i].last_ns)
            offsets[nodes + present++] = offsets[i];
    }
    int64_t usual = offsets_median(offsets + nodes, present);
    for (size_t i = 0; i < nodes; i++) {
        struct correction *correction = &corrections[i];
        size_t count = correction->anchors.count;
        if (seen[i].first_ns > seen[i].last_ns)
            continue;
        if (count == 0)
            correction->known = seen[i];
        extend(&correction->known, seen[i].first_ns, seen[i].last_ns);
        int64_t middle = seen[i].first_ns + (seen[i].last_ns - seen[i].first_ns) / 2;
        if (count == 0 || middle > correction->anchors.items[count - 1].time_ns)
            *array_push(&correction->anchors) = (struct anchor){middle, offsets[i] - usual};
    }
}

static __int128 correction_at(const struct correction *correction, int64_t time_ns)
{
    const struct anchor *from = correction->anchors.items;
    if (correction->anchors.count < 2)
        return correction->anchors.count ? from->offset_ns : 0;
    const struct anchor *last = from + correction->anchors.count - 1;
    while (from + 1 < last && from[1].time_ns < time_ns)
        from++;
    double slope =
        (double)(from[1].offset_ns - from->offset_ns) / (double)(from[1].time_ns - from->time_ns);
    return from->offset_ns + (__int128)round(slope * (double)(time_ns - from->time_ns));
}

/* False if the clock would then drift too much. */
static bool apply(struct aligned_clock *clock, const struct correction *correction)
{
    int64_t piece_ns = clock->pieces_per_ns > 0 ? llround(1 / clock->pieces_per_ns) : 0;
    /* A piece further, so that the pieces with the first and last meeting have the right slope. */
    int64_t first = correction->known.first_ns - piece_ns,
            last = correction->known.last_ns + piece_ns, steepest = 0;
    int64_t *offsets = clock->offsets_ns;
    for (int64_t knot = 0; knot <= CLOCK_PIECES; knot++) {
        int64_t time = clock->first_ns + knot * piece_ns;
        offsets[knot] =
            bounded_offset(offsets[knot] + correction_at(correction, MIN(MAX(time, first), last)));
        if (knot > 0)
            steepest = MAX(steepest, llabs(offsets[knot] - offsets[knot - 1]));
    }
    return (double)steepest <= MOST_DRIFT * (double)piece_ns;
}

static bool correct(struct fit *fit, size_t windows)
{
    AUTO_FREE struct correction *corrections =
        must_calloc(fit->whole.node_count, sizeof *corrections);
    const struct meeting *at = fit->whole.meetings, *end = at + fit->whole.meeting_count;
    int64_t start = at->time_ns, length = (end[-1].time_ns - start) / (int64_t)windows + 1;
    while (at < end) {
        struct offsets_problem window = fit->whole;
        int64_t number = (at->time_ns - start) / length;
        for (window.meetings = at; at < end && (at->time_ns - start) / length == number;)
            at++;
        window.meeting_count = (size_t)(at - window.meetings);
        solve_window(&window, corrections);
    }
    bool is_plausible = true;
    for (size_t i = 0; i < fit->whole.node_count; i++) {
        is_plausible &= apply(&fit->clocks[i], &corrections[i]);
        free(corrections[i].anchors.items);
    }
    return is_plausible;
}

/* Returns the fault that is left. A round that does not get it below `limit` is undone. */
static double try_round(struct fit *fit, size_t windows, double limit)
{
    size_t size = fit->whole.node_count * sizeof *fit->clocks;
    AUTO_FREE struct aligned_clock *before = must_copy(fit->clocks, size);
    double fault = correct(fit, windows) ? measure_fault(fit) : INFINITY;
    if (fault < limit)
        return fault;
    memcpy(fit->clocks, before, size);
    return measure_fault(fit);
}

static void refine(struct fit *fit)
{
    if (measure_fault(fit) == 0)
        return;
    sort_meetings(fit);
    double fault = try_round(fit, 1, INFINITY);
    if (fault > 0)
        sort_meetings(fit); /* only now are their times good enough for windows */
    size_t windows = 2;
    for (int round = 0; round < MOST_ROUNDS && windows <= MOST_WINDOWS && fault > 0; round++) {
        double left = try_round(fit, windows, fault);
        windows *= left < GOOD_PROGRESS * fault ? 1 : 2;
        fault = left;
    }
}

struct aligned_clock *clocks_align(struct trace *trace)
{
    const struct trace_contents *contents = trace_contents(trace);
    size_t nodes = contents->node_count;
    struct fit fit = {.clocks = wall_clocks(contents)};
    if (nodes < 2)
        return fit.clocks;
    struct meetings *meetings = &fit.meetings;
    meetings_gather(meetings, trace);
    AUTO_FREE int64_t *times = must_calloc(meetings->marks.count, sizeof *times);
    fit.times_ns = times;
    fit.whole = (struct offsets_problem){meetings->list.items, meetings->list.count, nodes,
                                         meetings->marks.items, times};
    if (measure_fault(&fit) > 0 || !overlap(meetings->inits, nodes) ||
        !overlap(meetings->finalizes, nodes)) {
        start_from_init(&fit);
        refine(&fit);
    }
    meetings_clear(meetings);
    return fit.clocks;
}
