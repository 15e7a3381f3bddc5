/* These are difference constraints, solved as longest paths (Bellman and Ford). Each asks for a
 * margin between start and end. A cycle among the nodes that pushed each other shows that the
 * margin is too much, and its mean is the next one to try. */
#include "sql/trace/replay/offsets.h"

#include <sys/param.h>

#include "sql/trace/replay/bounds.h"

#define WANTED_MARGIN_NS 1000 /* about what the fastest network takes */
#define MOST_SWEEPS 200
#define NOBODY UINT32_MAX

struct push {
    uint32_t by;      /* the node that last moved this one */
    uint32_t visit;   /* of the search for cycles */
    int64_t slack_ns; /* of the meeting in which it did, before any offset */
};

struct solver {
    const struct offsets_problem *problem;
    int64_t *offsets_ns, margin_ns;
    struct push *pushes;
};

static int64_t time_of(const struct offsets_problem *problem, const struct mark *mark)
{
    return problem->times_ns[mark - problem->marks];
}

static bool relax(struct solver *solver, const struct meeting *meeting)
{
    const struct offsets_problem *problem = solver->problem;
    int64_t *offsets = solver->offsets_ns;
    const struct mark *last = meeting->starts;
    for (const struct mark *mark = last + 1; mark < meeting->ends; mark++) {
        if (time_of(problem, mark) + offsets[mark->node] >
            time_of(problem, last) + offsets[last->node])
            last = mark;
    }
    bool moved = false;
    for (const struct mark *mark = meeting->ends; mark < meeting->after; mark++) {
        int64_t slack = time_of(problem, mark) - time_of(problem, last);
        int64_t least = bounded_offset((__int128)offsets[last->node] + solver->margin_ns - slack);
        if (mark->node == last->node || offsets[mark->node] >= least)
            continue;
        offsets[mark->node] = least;
        solver->pushes[mark->node] = (struct push){.by = last->node, .slack_ns = slack};
        moved = true;
    }
    return moved;
}

static int64_t mean_slack(const struct push *pushes, uint32_t first)
{
    __int128 sum = 0;
    int64_t length = 0;
    for (uint32_t node = first; length == 0 || node != first; node = pushes[node].by, length++)
        sum += pushes[node].slack_ns;
    return (int64_t)(sum / length - (sum % length < 0));
}

/* The largest margin that the cycles so far allow. */
static int64_t allowed_margin(struct solver *solver)
{
    struct push *pushes = solver->pushes;
    int64_t margin = solver->margin_ns;
    for (size_t i = 0; i < solver->problem->node_count; i++)
        pushes[i].visit = NOBODY;
    for (uint32_t start = 0; start < solver->problem->node_count; start++) {
        uint32_t node = start;
        for (; node != NOBODY && pushes[node].visit == NOBODY; node = pushes[node].by)
            pushes[node].visit = start;
        if (node != NOBODY && pushes[node].visit == start) {
            int64_t mean = mean_slack(pushes, node);
            margin = MIN(margin, mean);
        }
    }
    return margin;
}

static void restart(struct solver *solver, int64_t margin_ns)
{
    solver->margin_ns = margin_ns;
    for (size_t i = 0; i < solver->problem->node_count; i++) {
        solver->offsets_ns[i] = 0;
        solver->pushes[i].by = NOBODY;
    }
}

void offsets_solve(const struct offsets_problem *problem, int64_t *offsets_ns)
{
    AUTO_FREE struct push *pushes = must_calloc(problem->node_count, sizeof *pushes);
    struct solver solver = {.problem = problem, .offsets_ns = offsets_ns, .pushes = pushes};
    restart(&solver, WANTED_MARGIN_NS);
    bool moved = true;
    for (int sweep = 0; moved && sweep < MOST_SWEEPS; sweep++) {
        int64_t margin = allowed_margin(&solver);
        if (margin < solver.margin_ns)
            restart(&solver, margin);
        moved = false;
        /* To and fro, so that a long chain of nodes is crossed at once, whichever way it runs. */
        for (size_t i = 0, count = problem->meeting_count; i < count; i++)
            moved |= relax(&solver, &problem->meetings[sweep % 2 ? count - 1 - i : i]);
    }
}

double offsets_fault_ns(const struct offsets_problem *problem)
{
    double fault = 0;
    for (size_t i = 0; i < problem->meeting_count; i++) {
        const struct meeting *meeting = &problem->meetings[i];
        int64_t start = INT64_MIN;
        const struct mark *mark = meeting->starts;
        for (; mark < meeting->ends; mark++)
            start = MAX(start, time_of(problem, mark));
        for (; mark < meeting->after; mark++)
            fault += (double)MAX(start - time_of(problem, mark), 0);
    }
    return fault;
}

static int compare(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

int64_t offsets_median(int64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return count ? values[(count - 1) / 2] : 0;
}
