#include "collectd/elf_file.h"

#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/hash.h"

struct segment {
    uintptr_t start, size;
};

/* Of our own program and libraries, where zeros would do more harm than an end. */
static ARRAY(struct segment) own_segments;

static int note_segments(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size, (void)context;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++) {
        if (part->p_type == PT_LOAD)
            *array_push(&own_segments) =
                (struct segment){object->dlpi_addr + part->p_vaddr, part->p_memsz};
    }
    return 0;
}

static bool is_own(uintptr_t address)
{
    for (size_t i = 0; i < own_segments.count; i++) {
        if (address - own_segments.items[i].start < own_segments.items[i].size)
            return true;
    }
    return false;
}

/* All other mappings are sealed against shrinking. A fault that is left comes again, and is fatal.
 */
static void on_bus_error(int number, siginfo_t *fault, void *context)
{
    (void)context;
    KEEP_ERRNO;
    size_t page = (size_t)getpagesize();
    char *start = (char *)fault->si_addr - (uintptr_t)fault->si_addr % page;
    if (fault->si_code != BUS_ADRERR || is_own((uintptr_t)fault->si_addr) ||
        mmap(start, page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
        signal(number, SIG_DFL);
}

static void note_own_segments(void)
{
    dl_iterate_phdr(note_segments, NULL);
}

void elf_file_guard(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, note_own_segments);
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
              NULL);
}

uint64_t elf_file_key(const struct stat *status)
{
    uint64_t key = hash_number(hash_number(HASH_START, status->st_dev), status->st_ino);
    return hash_bytes(hash_number(key, (uint64_t)status->st_size), &status->st_mtim,
                      sizeof status->st_mtim);
}
