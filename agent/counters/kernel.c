/* Counting by perf_event_open. Calls are bare, since another library may wrap the C library's, and
 * a thread must not be cancelled in one. */
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "agent/core/tables.h"
#include "agent/counters/back_end.h"
#include "agent/counters/descriptors.h"
#include "agent/counters/scaling.h"
#include "agent/counters/user_page.h"
#include "support/cleanup.h"

#define TIMES_AND_ID \
    (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_ID)

/* What the kernel gives for a group. For one event alone, which is quicker to read, its value is in
 * the place of `count`, and its id comes next. */
struct answer {
    uint64_t count, enabled, running;
    struct {
        uint64_t value, id;
    } members[MOST_TERMS];
};

uint64_t kernel_trust_ticks;

static bool is_still_ours(const struct dial *dial)
{
    uint64_t id;
    return syscall(SYS_ioctl, dial->fd, PERF_EVENT_IOC_ID, &id) == 0 && id == dial->id;
}

static void close_bank(struct bank bank)
{
    for (struct dial *dial = bank.dials + bank.size; dial-- > bank.dials;) {
        if (dial->page)
            munmap((void *)dial->page, (size_t)getpagesize());
        if (dial->fd >= 0)
            descriptors_release(dial->fd, is_still_ours(dial));
        *dial = (struct dial){.fd = -1};
    }
}

static const struct perf_event_mmap_page *map_page(int fd)
{
    struct perf_event_mmap_page *page =
        USER_PAGE_WORKS ? mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, fd, 0)
                        : MAP_FAILED;
    if (page == MAP_FAILED || page->cap_user_rdpmc)
        return page == MAP_FAILED ? NULL : page;
    munmap(page, (size_t)getpagesize());
    return NULL;
}

/* A member that joins a running group may not start until the thread next gets a CPU. */
static int open_bank(struct bank bank, pid_t thread, bool inherits, struct error *why)
{
    for (size_t i = 0; i < bank.size; i++) {
        struct perf_event_attr attributes = bank.terms[i].attributes;
        attributes.read_format = TIMES_AND_ID | (bank.size > 1 ? PERF_FORMAT_GROUP : 0);
        attributes.disabled = i == 0 && bank.size > 1;
        attributes.inherit = attributes.inherit_thread = inherits;
        int fd = perf_event_open(&attributes, thread, i ? bank.dials[0].fd : -1);
        if (fd < 0 && inherits && errno == EINVAL) { /* before Linux 5.13 */
            attributes.inherit_thread = false;
            fd = perf_event_open(&attributes, thread, -1);
        }
        if (fd < 0)
            perf_event_explain(&attributes, why);
        if (fd < 0 || (fd = descriptors_keep(fd, why)) < 0) {
            KEEP_ERRNO;
            close_bank((struct bank){bank.terms, bank.dials, bank.readings, i});
            return -1;
        }
        bank.dials[i] = (struct dial){.fd = fd};
        syscall(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &bank.dials[i].id);
        if (bank.terms[i].kind == TERM_HARDWARE)
            bank.dials[i].page = map_page(fd);
    }
    if (bank.size > 1)
        syscall(SYS_ioctl, bank.dials[0].fd, PERF_EVENT_IOC_ENABLE, 0);
    return 0;
}

/* The descriptor was not ours after all. A file at least can be put back as it was. */
COLD static bool undo_read(const struct dial *dial, long length)
{
    if (length > 0)
        syscall(SYS_lseek, dial->fd, -length, SEEK_CUR);
    return false;
}

/* The kernel leaves the CPU unable to predict returns, so each frame around the call is dear. */
ALWAYS_INLINE long read_bare(int fd, struct answer *answer, size_t size)
{
#if defined(__x86_64__) && !defined(__clang_analyzer__)
    long result;
    __asm__ volatile("syscall"
                     : "=a"(result), "=m"(*answer)
                     : "0"((long)SYS_read), "D"((long)fd), "S"(answer), "d"(size)
                     : "rcx", "r11");
    return result;
#else
    return syscall(SYS_read, fd, answer, size);
#endif
}

ALWAYS_INLINE bool read_by_call(struct bank bank)
{
    struct answer answer;
    size_t size = (bank.size > 1 ? 3 + 2 * bank.size : 4) * sizeof(uint64_t);
    long length = read_bare(bank.dials[0].fd, &answer, size);
    if (unlikely(length != (long)size))
        return undo_read(bank.dials, length);
    if (bank.size == 1) {
        answer.members[0].id = answer.members[0].value;
        answer.members[0].value = answer.count;
    }
    if (unlikely(answer.members[0].id != bank.dials[0].id))
        return undo_read(bank.dials, length);
    if (bank.terms->kind == TERM_SOFTWARE)
        answer.running = answer.enabled;
    for (size_t i = 0; i < bank.size; i++)
        scaling_advance(&bank.dials[i], &bank.readings[i], answer.members[i].value, answer.enabled,
                        answer.running);
    return true;
}

static bool read_by_pages(struct bank bank)
{
    for (size_t i = 0; i < bank.size; i++) {
        struct dial *dial = &bank.dials[i];
        uint64_t raw;
        if (!dial->page || !user_page_read(dial->page, &raw))
            return false;
        reading_add(&bank.readings[i], raw - dial->raw);
        dial->raw = raw;
    }
    return true;
}

/* A bare system call can take a descriptor from us unseen, and to read the program's file in its
 * place would do harm. Making sure costs half as much as reading, so it holds for a moment: less
 * than it takes a program to get through to our numbers. */
ALWAYS_INLINE bool is_trusted(struct dial *dial)
{
    uint64_t now = likely(tables.use_counter) ? clock_counter() : clock_ticks();
    if (likely(now - dial->checked_at < load_relaxed(&kernel_trust_ticks)))
        return true;
    dial->checked_at = now;
    return is_still_ours(dial);
}

static bool read_bank(const struct bank *bank, enum reader reader)
{
    if (reader == READER_OWNER && bank->dials->page && read_by_pages(*bank))
        return true;
    return (reader == READER_OWNER ? is_trusted(bank->dials) : is_still_ours(bank->dials)) &&
           read_by_call(*bank);
}

const struct back_end kernel_back_end = {open_bank, read_bank, close_bank};

/* The kernel accepts a group that needs a counter which its watchdog has, and never runs it. */
bool kernel_has_room(const struct term *terms, size_t count)
{
    static struct dial dials[MOST_TERMS];
    static struct reading readings[MOST_TERMS];
    struct bank bank = {terms, dials, readings, count};
    struct error ignored;
    if (open_bank(bank, 0, false, &ignored) < 0)
        return false;
    bool runs = read_by_call(bank) && dials[0].running > 0 && dials[0].running == dials[0].enabled;
    close_bank(bank);
    return runs;
}
