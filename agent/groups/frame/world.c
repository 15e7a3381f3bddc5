#include "agent/groups/world.h"

#include "agent/core/peer.h"
#include "agent/core/threads.h"
#include "agent/life/process.h"

void perfd_traced_join(void)
{
    process_join();
}

void perfd_traced_enter_world(int rank, int size, const char *library)
{
    if (threads_are_recorded())
        process_enter_world(rank, size, library);
}

void perfd_traced_checkpoint(void)
{
    process_checkpoint();
}

void perfd_traced_complain(const char *text)
{
    KEEP_ERRNO;
    OWN_CALLS;
    if (threads_are_recorded())
        process_complain(text);
}

void perfd_traced_access(struct arena_path *path, enum peer_way way, int rank, uint64_t bytes)
{
    KEEP_ERRNO;
    path_add(path, &path->bytes, bytes);
    if (thread_self && rank >= 0)
        peer_add_message(thread_self, rank, way, bytes);
}
