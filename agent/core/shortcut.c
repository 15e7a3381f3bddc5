#include "agent/core/shortcut.h"

void leaf_give_frame(struct thread *thread)
{
    struct shortcut *leaf = __atomic_exchange_n(&thread->leaf, NULL, __ATOMIC_SEQ_CST);
    if (!leaf)
        return;
    struct entrance entrance = {thread->busy, {leaf->caller}, leaf->probe};
    struct arena_path **last_used = &thread->rows[leaf->path->region];
    if (leaf->region->is_traced) { /* its row is open already */
        enum frame_kind kind = leaf->path->sample_at ? FRAME_UNTIMED : FRAME_TIMED;
        if (stack_make_room(thread))
            stack_push(thread, leaf->region, leaf->path, kind, entrance);
    } else if (!(*last_used)->opened && thread->frames.top < thread->frames.last) {
        stack_open_untimed(thread, leaf->region, *last_used = leaf->path, entrance, leaf->beat);
    } else {
        stack_open(thread, leaf->region, &entrance);
    }
    leaf->path->late_frames++;
    leaf->probe = 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->busy = 0;
}
