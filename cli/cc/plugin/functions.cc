#include "cli/cc/plugin/functions.h"

#include "cli/cc/plugin/hooks.h"
#include "cli/cc/plugin/unwinding.h"

/* The blank keeps it from meeting any attribute of the source. Its value names the original. */
#define MARK "perfd timed"

/* NULL if the function is not marked. */
static tree origin_of(tree function)
{
    tree mark = lookup_attribute(MARK, DECL_ATTRIBUTES(function));
    return mark ? TREE_VALUE(TREE_VALUE(mark)) : NULL_TREE;
}

void functions_mark(tree function, bool keep_out_of_line)
{
    add_attribute(function, MARK, build_tree_list(NULL_TREE, DECL_ASSEMBLER_NAME(function)));
    add_attribute(function, "no_icf"); /* or functions with like bodies would share one name */
    if (keep_out_of_line && !DECL_DISREGARD_INLINE_LIMITS(function)) {
        add_attribute(function, "noinline");
        DECL_UNINLINABLE(function) = true;
    }
}

/* The author of an inline function counts on its quick way being inlined. */
bool functions_may_split(tree function)
{
    return !origin_of(function) || DECL_DECLARED_INLINE_P(function);
}

static bool has_in_symbol(tree function, const char *part)
{
    return strstr(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function)), part);
}

/* Then that part stands for the function, and one call must not count twice. */
static bool calls_own_part(tree function, const gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    return callee && origin_of(callee) == origin_of(function) && has_in_symbol(callee, ".part.") &&
           !has_in_symbol(function, ".part.") && !has_in_symbol(function, "._omp_fn.");
}

/* The loader calls these before any library is ready. */
static bool is_resolver(cgraph_node *node)
{
    ipa_ref *alias;
    for (unsigned i = 0; node->iterate_direct_aliases(i, alias); i++) {
        if (alias->referring->ifunc_resolver)
            return true;
    }
    return false;
}

static std::vector<gcall *> calls_of(function *body)
{
    std::vector<gcall *> calls;
    basic_block block;
    FOR_EACH_BB_FN(block, body)
    {
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
            if (gcall *call = dyn_cast<gcall *>(gsi_stmt(at)))
                calls.push_back(call);
        }
    }
    return calls;
}

static bool takes_probes(tree function, const std::vector<gcall *> &calls)
{
    cgraph_node *node = cgraph_node::get(function);
    if (node->simdclone || is_resolver(node) || has_in_symbol(function, "._omp_cpyfn."))
        return false;
    for (const gcall *call : calls) {
        if (gimple_call_must_tail_p(call) || calls_own_part(function, call))
            return false;
    }
    return true;
}

/* The same call as -finstrument-functions makes. */
static gimple_seq probe(hook which, tree function, location_t location)
{
    tree call_site = make_ssa_name(ptr_type_node);
    gcall *find = gimple_build_call(builtin_decl_explicit(BUILT_IN_RETURN_ADDRESS), 1,
                                    build_zero_cst(unsigned_type_node));
    gimple_call_set_lhs(find, call_site);
    gimple_seq probe = NULL;
    gimple_seq_add_stmt(&probe, find);
    gimple_seq_add_stmt(&probe, gimple_build_call(hook_declaration(which), 2,
                                                  build_fold_addr_expr(function), call_site));
    gimple_seq_set_location(probe, location);
    return probe;
}

static void probe_before_end(function *body, basic_block block)
{
    gimple_stmt_iterator last = gsi_last_bb(block);
    gsi_insert_seq_before(&last, probe(HOOK_LEAVE_FUNCTION, body->decl, body->function_end_locus),
                          GSI_SAME_STMT);
}

static void probe_ways_out(function *body)
{
    edge way_out;
    edge_iterator each;
    FOR_EACH_EDGE(way_out, each, EXIT_BLOCK_PTR_FOR_FN(body)->preds)
    probe_before_end(body, way_out->src);
    if (basic_block cleanup = unwinding_add_cleanup(body))
        probe_before_end(body, cleanup);
}

unsigned functions_instrument(function *body)
{
    if (!origin_of(body->decl))
        return 0;
    std::vector<gcall *> calls = calls_of(body);
    if (!takes_probes(body->decl, calls))
        return 0;

    for (gcall *call : calls) /* a jump to the callee would pass the probe by */
        gimple_call_set_tail(call, false);
    free_dominance_info(CDI_DOMINATORS);
    free_dominance_info(CDI_POST_DOMINATORS);
    gsi_insert_seq_on_edge_immediate(
        single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(body)),
        probe(HOOK_ENTER_FUNCTION, body->decl, DECL_SOURCE_LOCATION(body->decl)));
    probe_ways_out(body);
    mark_virtual_operands_for_renaming(body);
    return TODO_update_ssa_only_virtuals;
}
