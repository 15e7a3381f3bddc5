#include "collectd/elf_file.h"

#include <signal.h>
#include <sys/mman.h>

#include "support/cleanup.h"
#include "support/hash.h"

/* Any other fault comes again, and is fatal. */
static void on_bus_error(int number, siginfo_t *fault, void *context)
{
    (void)context;
    KEEP_ERRNO;
    size_t page = (size_t)getpagesize();
    char *start = (char *)fault->si_addr - (uintptr_t)fault->si_addr % page;
    if (fault->si_code != BUS_ADRERR ||
        mmap(start, page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
        signal(number, SIG_DFL);
}

void elf_file_guard(void)
{
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
              NULL);
}

uint64_t elf_file_key(const struct stat *status)
{
    uint64_t key = hash_number(hash_number(HASH_START, status->st_dev), status->st_ino);
    return hash_bytes(hash_number(key, (uint64_t)status->st_size), &status->st_mtim,
                      sizeof status->st_mtim);
}
