#include "cli/cc/plugin/loop_finder.h"

static std::vector<tree> targets_of(gimple *statement)
{
    if (gcond *test = dyn_cast<gcond *>(statement))
        return {gimple_cond_true_label(test), gimple_cond_false_label(test)};
    if (is_a<ggoto *>(statement))
        return {gimple_goto_dest(statement)};
    return {};
}

/* A loop tests at its end or at its start. NULL for an endless one. */
static gcond *test_of(const source_loop &loop)
{
    gimple *at = is_a<gcond *>(loop.last) ? loop.last : loop.head->next;
    while (is_gimple_assign(at) || is_gimple_debug(at))
        at = at->next;
    return dyn_cast<gcond *>(at);
}

/* C++'s range-based "for" has a counter of the compiler's too, but is the user's loop. */
static bool steps_hidden_counter(const gimple *statement, const gcond *test)
{
    if (!is_gimple_assign(statement))
        return false;
    tree counter = gimple_assign_lhs(statement);
    return VAR_P(counter) && DECL_ARTIFICIAL(counter) && !name_starts_with(counter, "__for_") &&
           counter == gimple_assign_rhs1(statement) && counter == gimple_cond_lhs(test);
}

/* Fortran's array syntax makes loops, and so do C++'s arrays of objects. */
static bool is_made_up(const source_loop &loop)
{
    const gcond *test = test_of(loop);
    for (const gimple *at = loop.head; test && at != loop.last; at = at->next) {
        if (steps_hidden_counter(at, test))
            return true;
    }
    return false;
}

/* What comes before the label, such as the jump to the first test, has the loop's location. */
static gimple *find_start(const source_loop &loop, gimple_seq statements, const gimple *limit)
{
    gimple *start = loop.head;
    for (gimple *at = start; at != statements && at->prev != limit;) {
        at = at->prev;
        if (is_gimple_debug(at) || is_a<glabel *>(at))
            continue;
        if (gimple_location(at) == loop.location)
            start = at;
        else if (!is_a<ggoto *>(at) || gimple_has_location(at))
            break;
    }
    return start;
}

static location_t location_of(tree label, const gimple *jump)
{
    location_t location = DECL_SOURCE_LOCATION(label);
    return location == UNKNOWN_LOCATION ? gimple_location(jump) : location;
}

/* For each nameless label, the last jump to it that comes after it. */
static void find_jumps_back(gimple_seq statements, hash_map<gimple *, gimple *> &jumps_back)
{
    hash_map<tree, gimple *> later_jumps;
    for (gimple_stmt_iterator at = gsi_last(statements); !gsi_end_p(at); gsi_prev(&at)) {
        glabel *label = dyn_cast<glabel *>(gsi_stmt(at));
        gimple **jump = label ? later_jumps.get(gimple_label_label(label)) : NULL;
        if (jump && !DECL_NAME(gimple_label_label(label)))
            jumps_back.put(label, *jump);
        for (tree target : targets_of(gsi_stmt(at))) {
            if (target && !later_jumps.get(target))
                later_jumps.put(target, gsi_stmt(at));
        }
    }
}

std::vector<source_loop> loops_among(gimple_seq statements, const gimple *known)
{
    hash_map<gimple *, gimple *> jumps_back;
    find_jumps_back(statements, jumps_back);
    std::vector<source_loop> loops;
    for (gimple *at = statements; at; at = at->next) {
        gimple **jump = jumps_back.get(at);
        if (at != known && is_a<gomp_for *>(at))
            loops.push_back({at, at, at, gimple_location(at)});
        if (at == known || !jump)
            continue;
        source_loop loop = {at, *jump, at,
                            location_of(gimple_label_label(as_a<glabel *>(at)), *jump)};
        if (is_made_up(loop))
            continue;
        loop.first = find_start(loop, statements, loops.empty() ? known : loops.back().last);
        loops.push_back(loop);
        at = loop.last;
    }
    return loops;
}

/* gfortran writes real DO loops for the lists of READ and WRITE, and for an inlined MATMUL. */
static bool is_one_fortran_statement(const gbind *block)
{
    for (tree variable = gimple_bind_vars(block); variable; variable = DECL_CHAIN(variable)) {
        if (name_starts_with(variable, "dt_parm.") ||
            (name_starts_with(variable, "__var_") && strstr(get_name(variable), "_do")))
            return true;
    }
    return false;
}

std::vector<gimple_seq *> sequences_within(gimple *statement)
{
    if (gbind *block = dyn_cast<gbind *>(statement)) {
        if (is_one_fortran_statement(block))
            return {};
        return {gimple_bind_body_ptr(block)};
    }
    if (gcatch *handler = dyn_cast<gcatch *>(statement))
        return {gimple_catch_handler_ptr(handler)};
    switch (gimple_code(statement)) {
    case GIMPLE_TRY:
        return {gimple_try_eval_ptr(statement), gimple_try_cleanup_ptr(statement)};
    case GIMPLE_OMP_FOR: /* a combined construct is several, which must stay next to each other */
        if (gimple_omp_for_combined_p(statement) ||
            gimple_omp_for_kind(statement) != GF_OMP_FOR_KIND_FOR)
            return {};
        return {gimple_omp_body_ptr(statement)};
    case GIMPLE_OMP_TARGET: /* may run on a device */
        return {};
    default:
        if (is_gimple_omp(statement) && gimple_has_substatements(statement))
            return {gimple_omp_body_ptr(statement)};
        return {};
    }
}
