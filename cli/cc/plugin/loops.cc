#include "cli/cc/plugin/loops.h"

#include "cli/cc/plugin/hooks.h"
#include "cli/cc/plugin/loop_finder.h"

static std::string name_of(const source_loop &loop, const std::string &function)
{
    expanded_location place = expand_location(loop.location);
    return "Loop: " + function + " (" + lbasename(place.file ? place.file : main_input_filename) +
           ":" + std::to_string(place.line) + ")";
}

/* A loop's begin also gets its function's frame, by which to tell when longjmp has left that. The
 * variable has a block of its own, so that inside an OpenMP region it is each thread's. */
static gimple *call_of(hook which, tree name)
{
    if (which != HOOK_BEGIN_LOOP)
        return gimple_build_call(hook_declaration(which), 1, name);
    tree top = create_tmp_var_raw(ptr_type_node);
    DECL_CONTEXT(top) = current_function_decl;
    DECL_SEEN_IN_BIND_EXPR_P(top) = true;
    gcall *ask = gimple_build_call(hook_declaration(HOOK_FRAME_TOP), 0);
    gimple_call_set_lhs(ask, top);
    gimple_seq body = NULL;
    gimple_seq_add_stmt(&body, ask);
    gimple_seq_add_stmt(&body, gimple_build_call(hook_declaration(which), 2, name, top));
    return gimple_build_bind(top, body, NULL_TREE);
}

/* if (hook) hook(name); */
static gimple_seq probe(hook which, const std::string &name, location_t location)
{
    tree address = build_fold_addr_expr(hook_declaration(which));
    tree present = create_artificial_label(location), done = create_artificial_label(location);
    tree text = build_string_literal(name.size() + 1, name.c_str());
    gimple_seq probe = NULL;
    gimple_seq_add_stmt(
        &probe,
        gimple_build_cond(NE_EXPR, address, build_zero_cst(TREE_TYPE(address)), present, done));
    gimple_seq_add_stmt(&probe, gimple_build_label(present));
    gimple_seq_add_stmt(&probe, call_of(which, text));
    gimple_seq_add_stmt(&probe, gimple_build_label(done));
    gimple_seq_set_location(probe, location);
    return probe;
}

/* begin; try { loop } finally { end; }: GCC then sees to every way out of it. */
static gtry *enclose(gimple_seq *statements, const source_loop &loop, const std::string &name)
{
    gtry *guard =
        gimple_build_try(NULL, probe(HOOK_END_LOOP, name, loop.location), GIMPLE_TRY_FINALLY);
    gimple_stmt_iterator at = gsi_for_stmt(loop.first, statements);
    gsi_insert_seq_before_without_update(&at, probe(HOOK_BEGIN_LOOP, name, loop.location),
                                         GSI_SAME_STMT);
    gsi_insert_before_without_update(&at, guard, GSI_SAME_STMT);
    for (gimple *moved = NULL; moved != loop.last;) {
        moved = gsi_stmt(at);
        gsi_remove(&at, false);
        gimple_seq_add_stmt_without_update(gimple_try_eval_ptr(guard), moved);
    }
    return guard;
}

static void instrument(gimple_seq *statements, const gimple *known, const std::string &function,
                       int levels)
{
    if (levels == 0)
        return;
    hash_set<gimple *> guards;
    for (const source_loop &loop : loops_among(*statements, known)) {
        gtry *guard = enclose(statements, loop, name_of(loop, function));
        instrument(gimple_try_eval_ptr(guard), loop.head, function, levels - 1);
        guards.add(guard);
    }
    for (gimple *at = *statements; at; at = at->next) {
        if (guards.contains(at))
            continue;
        for (gimple_seq *inner : sequences_within(at))
            instrument(inner, NULL, function, levels);
    }
}

void loops_instrument(tree function, const std::string &name, int levels)
{
    /* These are also compiled for a device, or to run in the lanes of a vector. */
    for (const char *attribute : {"omp declare target", "omp declare simd"}) {
        if (lookup_attribute(attribute, DECL_ATTRIBUTES(function)))
            return;
    }
    gimple_seq body = gimple_body(function);
    instrument(&body, NULL, name, levels);
    gimple_set_body(function, body);
}
