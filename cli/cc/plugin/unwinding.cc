#include "cli/cc/plugin/unwinding.h"

static std::vector<gimple *> find_throwers(function *body)
{
    std::vector<gimple *> throwers;
    basic_block block;
    FOR_EACH_BB_FN(block, body)
    {
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
            gimple *statement = gsi_stmt(at);
            if ((is_gimple_call(statement) || is_gimple_resx(statement)) &&
                stmt_can_throw_external(body, statement))
                throwers.push_back(statement);
        }
    }
    return throwers;
}

/* The unwinder stops in a "try" whose handlers do not fit only if a cleanup encloses it. */
static eh_region enclose_all_regions(function *body)
{
    eh_region former = body->eh->region_tree;
    body->eh->region_tree = NULL;
    eh_region cleanup = gen_eh_region_cleanup(NULL);
    cleanup->inner = former;
    for (eh_region region = former; region; region = region->next_peer)
        region->outer = cleanup;
    return cleanup;
}

static basic_block add_block(function *body, eh_landing_pad pad)
{
    basic_block block = create_empty_bb(EXIT_BLOCK_PTR_FOR_FN(body)->prev_bb);
    block->count = profile_count::zero();
    if (loops_for_fn(body))
        add_bb_to_loop(block, loops_for_fn(body)->tree_root);
    pad->post_landing_pad = gimple_block_label(block);
    EH_LANDING_PAD_NR(pad->post_landing_pad) = pad->index;

    gimple *resume = gimple_build_resx(pad->region->index);
    gimple_set_location(resume, body->function_end_locus);
    gimple_stmt_iterator end = gsi_last_bb(block);
    gsi_insert_after(&end, resume, GSI_NEW_STMT);
    return block;
}

basic_block unwinding_add_cleanup(function *body)
{
    std::vector<gimple *> throwers = find_throwers(body);
    if (throwers.empty())
        return NULL;
    eh_landing_pad pad = gen_eh_landing_pad(enclose_all_regions(body));
    basic_block cleanup = add_block(body, pad);
    for (gimple *thrower : throwers) {
        basic_block block = gimple_bb(thrower);
        if (thrower != gsi_stmt(gsi_last_bb(block)))
            split_block(block, thrower);
        add_stmt_to_eh_lp(thrower, pad->index);
        make_edge(block, cleanup, EDGE_EH)->probability = profile_probability::never();
    }
    return cleanup;
}
