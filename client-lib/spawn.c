#include "client-lib/spawn.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "client-lib/held_fd.h"
#include "support/cleanup.h"

#define STACK_SIZE ((size_t)64 << 10)

/* ThreadSanitizer takes a call by the usual name for a fork, and then loses track of the threads.
 */
__typeof__(clone) clone_unseen __asm__("__clone");

/* Both children run in the caller's memory while it waits, which spares copying its page tables.
 * They make bare system calls, since the program or another tool may have wrapped libc's. */
struct request {
    char *const *argv;
    char *const *environment;
    int fd;
    char *stacks;
    int failure;
};

static int become_daemon(void *argument)
{
    struct request *request = argument;
    long fd = syscall(SYS_fcntl, request->fd, F_DUPFD_CLOEXEC, SPAWN_FD + 1);
    syscall(SYS_setsid);
    for (int standard = 0; standard < SPAWN_FD; standard++) {
        syscall(SYS_close, standard);
        syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
    }
    if (fd >= 0 && syscall(SYS_dup3, fd, SPAWN_FD, 0) >= 0) {
        /* A launcher waits for its pipes to close, however long the daemon takes to load. Before
         * Linux 5.9 that is left to the daemon. */
        syscall(SYS_close_range, SPAWN_FD + 1, INT_MAX, 0);
        syscall(SYS_execve, request->argv[0], request->argv, request->environment);
    }
    request->failure = errno;
    return 127;
}

static int orphan_daemon(void *argument)
{
    struct request *request = argument;
    int flags = CLONE_VM | CLONE_VFORK | SIGCHLD;
    if (clone_unseen(become_daemon, request->stacks + STACK_SIZE, flags, request) < 0)
        request->failure = errno;
    return 0;
}

int spawn_daemon(char *const argv[], char *const environment[], int fd, struct error *error)
{
    struct request request = {.argv = argv, .environment = environment, .fd = fd};
    request.stacks = mmap(NULL, 2 * STACK_SIZE, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (request.stacks == MAP_FAILED)
        return error_errno(error, "cannot start %s", argv[0]);

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    /* With no exit signal in the flags, only a wait with __WCLONE sees this child. */
    pid_t child = clone_unseen(orphan_daemon, request.stacks + 2 * STACK_SIZE,
                               CLONE_VM | CLONE_VFORK, &request);
    if (child < 0)
        request.failure = errno;
    else
        waitpid(child, NULL, __WCLONE);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    munmap(request.stacks, 2 * STACK_SIZE);

    errno = request.failure;
    return request.failure ? error_errno(error, "cannot start %s", argv[0]) : 0;
}
