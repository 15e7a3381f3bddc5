#include "agent/core/leaf.h"

/* A late frame costs more than several leaves save. */
static bool is_mostly_leaf(const struct arena_path *path)
{
    return path->late_frames <= path->extras.untimed_calls / 16;
}

void leaf_remember(struct thread *thread, const struct note *note, struct arena_path *path,
                   uint64_t beat)
{
    if (is_mostly_leaf(path))
        *leaf_slot(thread, note->address) = (struct leaf){
            .probe = note->address,
            .parent = thread->current,
            .beat = beat,
            .stack_limit = thread->frames.top->entrance.stack - note->reach,
            .path = path,
            .function = note->region->function,
            .region = note->region,
        };
}

void leaf_give_frame(struct thread *thread)
{
    struct leaf *leaf = __atomic_exchange_n(&thread->leaf, NULL, __ATOMIC_SEQ_CST);
    if (!leaf)
        return;
    struct entrance entrance = {thread->busy, {leaf->caller}, leaf->probe};
    if (!leaf->path->opened && thread->frames.top < thread->frames.last)
        throttle_open_untimed(thread, leaf->region, leaf->path, entrance, leaf->beat);
    else
        stack_open(thread, leaf->region, &entrance);
    leaf->path->late_frames++;
    leaf->probe = 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->busy = 0;
}
