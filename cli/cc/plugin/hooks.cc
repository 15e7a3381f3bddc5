#include "cli/cc/plugin/hooks.h"

static const char *const names[HOOKS] = {
    "__cyg_profile_func_enter", "__cyg_profile_func_exit", "perfd_loop_begin",
    "perfd_loop_end",           "__builtin_dwarf_cfa",
};

static tree declarations[HOOKS];

const ggc_root_tab hook_roots[] = {
    {declarations, HOOKS, sizeof(tree), gt_ggc_mx_tree_node, gt_pch_nx_tree_node},
    LAST_GGC_ROOT_TAB,
};

/* Fortran does not declare this built-in. */
static tree declare_frame_top()
{
    tree type = build_function_type_list(ptr_type_node, NULL_TREE);
    tree declaration = build_fn_decl(names[HOOK_FRAME_TOP], type);
    set_decl_built_in_function(declaration, BUILT_IN_NORMAL, BUILT_IN_DWARF_CFA);
    add_attribute(declaration, "leaf");
    return declaration;
}

static tree declare(hook which)
{
    bool is_of_loop = which >= HOOK_BEGIN_LOOP;
    tree second = which == HOOK_END_LOOP ? NULL_TREE : ptr_type_node;
    tree type = build_function_type_list(void_type_node, const_ptr_type_node, second, NULL_TREE);
    tree declaration = build_fn_decl(names[which], type);
    SET_DECL_ASSEMBLER_NAME(declaration, DECL_NAME(declaration));
    add_attribute(declaration, "leaf");
    add_attribute(declaration, "noplt"); /* the stub's jump is a fifth of a throttled call */
    DECL_VISIBILITY(declaration) = VISIBILITY_DEFAULT;
    DECL_VISIBILITY_SPECIFIED(declaration) = true;
    if (is_of_loop) {
        DECL_WEAK(declaration) = true;
        add_attribute(declaration, "weak");
    }
    return declaration;
}

tree hook_declaration(hook which)
{
    if (!declarations[which])
        declarations[which] = which == HOOK_FRAME_TOP ? declare_frame_top() : declare(which);
    return declarations[which];
}
