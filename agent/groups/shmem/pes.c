#include "agent/groups/shmem/pes.h"

#include <stdio.h>

#include "agent/groups/scopes.h"

#define NAME_SIZE 256 /* SHMEM_MAX_NAME_LEN, in every implementation */

int shmem_my_pe(void);
int shmem_n_pes(void);
void shmem_info_get_name(char *name);

NEXT_OF(shmem_my_pe);
NEXT_OF(shmem_n_pes);
NEXT_OF(shmem_info_get_name);

TRACED_REGION(finalize_at_exit, "shmem_finalize", "shmem", .hides_calls = true);

static bool has_started, is_running;

/* Where the program does not, shmem_init has exit finalize the library, by calls of MPI that are
 * not the program's. Handlers run in reverse order, so these two enclose that one. */
static void before_librarys_handler(int status, void *unused)
{
    (void)status, (void)unused;
    if (is_running)
        perfd_scope_begin(&finalize_at_exit);
}

static void after_librarys_handler(int status, void *unused)
{
    (void)status, (void)unused;
    if (is_running)
        perfd_scope_end(&finalize_at_exit, 0);
}

void pes_prepare(void)
{
    KEEP_ERRNO;
    perfd_traced_join();
    OWN_CALLS;
    if (!has_started)
        on_exit(after_librarys_handler, NULL);
}

void pes_finish(void)
{
    is_running = false;
}

void pes_start(void)
{
    KEEP_ERRNO;
    OWN_CALLS;
    if (has_started)
        return;
    has_started = is_running = true;
    on_exit(before_librarys_handler, NULL);
    char name[NAME_SIZE + 1] = "", title[128];
    NEXT(shmem_info_get_name)(name);
    snprintf(title, sizeof title, "OpenSHMEM (%.100s)", name);
    perfd_traced_enter_world(NEXT(shmem_my_pe)(), NEXT(shmem_n_pes)(), title);
}
