#include "collectd/sampling/ring.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <time.h>

#include "support/cleanup.h"
#include "support/files.h"

#define KIB ((size_t)1024)
#define SMALLEST (32 * KIB)
#define FULL_STACKS (128 * KIB) /* the least ring whose samples have the usual room for one */
#define RECORD_LIMIT (64 * KIB) /* a record's size has 16 bits */

/* The kernel's registers that we ask for, and DWARF's number for each. */
#if defined(__x86_64__)
#define REGISTER_MASK UINT64_C(0xff01ff)
static const uint8_t numbers[REGISTERS] = {0, 3, 2,  1,  4,  5,  6,  7, 16,
                                           8, 9, 10, 11, 12, 13, 14, 15};
#define NUMBER_OF(place) numbers[place]
#else
#define REGISTER_MASK ((UINT64_C(1) << REGISTERS) - 1)
#define NUMBER_OF(place) (place)
#endif

struct ring {
    int fd;
    struct perf_event_mmap_page *control;
    const unsigned char *data;
    size_t size;
    uint64_t period;
    uint64_t news_at, sample_at, mark; /* places in the stream of bytes */
};

struct sample_record {
    struct perf_event_header header;
    uint64_t time, abi, registers[REGISTERS], stack_room;
    unsigned char stack[]; /* followed by how much of it is filled */
};

struct mapping_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t start, length, offset;
    uint32_t major, minor;
    uint64_t inode, generation;
    uint32_t protection, flags;
    char path[]; /* followed by the time */
};

/* A name's ids are its thread's; a fork's are the child's pid and its parent's. */
struct short_record {
    struct perf_event_header header;
    uint32_t ids[2];
    uint64_t lost;
};

static size_t locked_bytes;
static size_t rings_of_order[64]; /* by the logarithm of their size */
static size_t ceiling = SIZE_MAX; /* lowered when memory runs out */

static int order_of(size_t size)
{
    return 63 - __builtin_clzl(size);
}

/* Those who came first must share, but keep their whole stacks before a thread that may be idle.
 * False if none has anything to give. */
static bool lower_ceiling(enum ring_room room)
{
    size_t rings = 0, larger = 0;
    for (int order = order_of(SMALLEST); order < (int)LENGTH(rings_of_order); order++)
        rings += rings_of_order[order];
    size_t least = MAX(room == RING_SMALL ? FULL_STACKS : SMALLEST, (size_t)getpagesize());
    int most = order_of(MAX(locked_bytes / (2 * MAX(rings, 1)), least));
    for (int order = most + 1; order < (int)LENGTH(rings_of_order); order++)
        larger += rings_of_order[order];
    if (larger)
        ceiling = MIN(ceiling, (size_t)1 << most);
    return larger;
}

bool ring_is_too_large(const struct ring *ring)
{
    return ring->size > ceiling;
}

/* The kernel lets a user lock so much for each CPU, and a process its own limit on top. */
static size_t lockable_bytes(void)
{
    char text[32];
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    size_t each = read_small_file("/proc/sys/kernel/perf_event_mlock_kb", text, sizeof text) > 0
                      ? strtoul(text, NULL, 10) * KIB
                      : 0;
    size_t cpus = (size_t)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
    return MIN(each * cpus + MIN(limit.rlim_cur, SIZE_MAX / 2), (cpus / 2 + 16) * KIB * KIB);
}

/* With each quarter of the allowance that is spent, rings get half the size. */
static size_t affordable_size(enum ring_room room)
{
    static size_t allowance;
    if (!allowance)
        allowance = MAX(lockable_bytes(), 1);
    size_t quarter = MIN(4 * locked_bytes / allowance, 3);
    if (room == RING_SMALL)
        return quarter < 1 ? 2 * SMALLEST : SMALLEST;
    return MIN((room == RING_LARGE && quarter < 2 ? 2048 : 512) * KIB >> quarter,
               (size_t)1 << order_of(MAX(allowance / 4, SMALLEST)));
}

static struct ring *open_with(struct perf_event_attr *attributes, pid_t tid, size_t size,
                              bool *no_memory)
{
    size_t page = (size_t)getpagesize();
    size = MAX(size, page);
    AUTO_CLOSE int fd = perf_event_open(attributes, tid, -1);
    void *memory =
        fd < 0 ? MAP_FAILED : mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    *no_memory = fd >= 0 && memory == MAP_FAILED;
    if (memory == MAP_FAILED)
        return NULL;
    locked_bytes += page + size;
    rings_of_order[order_of(size)]++;
    struct ring *ring = must_calloc(1, sizeof *ring);
    *ring = (struct ring){take_fd(&fd), memory, (unsigned char *)memory + page, size,
                          .period = attributes->sample_period};
    return ring;
}

struct ring *ring_open(pid_t tid, const struct perf_event *event, uint64_t period,
                       enum ring_room room, struct error *why)
{
    struct perf_event_attr attributes = perf_event_attributes(event);
    attributes.sample_period = period;
    attributes.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attributes.sample_regs_user = REGISTER_MASK;
    attributes.mmap = attributes.mmap2 = attributes.comm = attributes.comm_exec = true;
    attributes.task = attributes.sample_id_all = attributes.watermark = true;
    attributes.use_clockid = true;
    attributes.clockid = CLOCK_MONOTONIC;
    bool no_memory = true;
    for (size_t size = MIN(affordable_size(room), ceiling); no_memory && size >= SMALLEST;
         size /= 2) {
        attributes.sample_stack_user = size >= 1024 * KIB    ? 32 * KIB
                                       : size >= FULL_STACKS ? 16 * KIB
                                                             : size / 8;
        attributes.wakeup_watermark = (uint32_t)(size / (room == RING_USUAL ? 2 : 4));
        struct ring *ring = open_with(&attributes, tid, size, &no_memory);
        if (ring)
            return ring;
    }
    if (no_memory) {
        error_set(why, "no more memory can be locked (see: ulimit -l)");
        errno = lower_ceiling(room) ? EAGAIN : ENOMEM;
        return NULL;
    }
    if (errno == EMFILE)
        error_set(why, "the collector is out of descriptors (see: ulimit -Hn)");
    else if (errno == EACCES && perf_event_paranoia() <= (attributes.exclude_kernel ? 2 : 1))
        error_set(why, "the kernel lets no other process watch it, as when it is not dumpable");
    else
        perf_event_explain(&attributes, why);
    return NULL;
}

struct ring *ring_open_bell(pid_t tid)
{
    struct perf_event_attr attributes = perf_event_attributes(
        &(struct perf_event){.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY});
    attributes.task = attributes.mmap = attributes.watermark = true;
    attributes.wakeup_watermark = 1;
    bool no_memory;
    return open_with(&attributes, tid, 0, &no_memory);
}

void ring_close(struct ring *ring)
{
    if (!ring)
        return;
    munmap(ring->control, (size_t)getpagesize() + ring->size);
    locked_bytes -= (size_t)getpagesize() + ring->size;
    rings_of_order[order_of(ring->size)]--;
    close(ring->fd);
    free(ring);
}

int ring_fd(const struct ring *ring)
{
    return ring->fd;
}

void ring_set_period(struct ring *ring, uint64_t period)
{
    if (period != ring->period && ioctl(ring->fd, PERF_EVENT_IOC_PERIOD, &period) == 0)
        ring->period = period;
}

static const struct perf_event_header *header_at(const struct ring *ring, uint64_t at)
{
    return (const void *)(ring->data + at % ring->size);
}

/* One that goes round the ring's end is put together in a buffer, which the next may reuse. */
static const void *record_at(const struct ring *ring, uint64_t at)
{
    static uint64_t whole[RECORD_LIMIT / sizeof(uint64_t)];
    const struct perf_event_header *header = header_at(ring, at);
    size_t first = ring->size - at % ring->size;
    if (header->size <= first)
        return header;
    memcpy(whole, header, first);
    memcpy((char *)whole + first, ring->data, header->size - first);
    return whole;
}

static uint64_t after(const struct ring *ring, uint64_t at)
{
    return at + MAX(header_at(ring, at)->size, sizeof(struct perf_event_header));
}

void ring_mark(struct ring *ring)
{
    ring->mark = load_acquire(&ring->control->data_head);
}

static void add_mapping(struct space *space, const struct mapping_record *record)
{
    uint64_t time;
    memcpy(&time, (const char *)record + record->header.size - sizeof time, sizeof time);
    space_add(space,
              &(struct mapped){record->start, record->start + record->length, record->offset,
                               record->inode, record->path},
              time);
}

struct ring_news ring_read_news(struct ring *ring, struct space *space)
{
    struct ring_news news = {0};
    for (uint64_t head = load_acquire(&ring->control->data_head); ring->news_at < head;
         ring->news_at = after(ring, ring->news_at)) {
        unsigned type = header_at(ring, ring->news_at)->type;
        if (type == PERF_RECORD_SAMPLE)
            continue;
        const struct short_record *record = record_at(ring, ring->news_at);
        if (type == PERF_RECORD_MMAP2)
            add_mapping(space, (const struct mapping_record *)record);
        else if (type == PERF_RECORD_LOST)
            news.lost += record->lost;
        else if (type == PERF_RECORD_FORK)
            news.new_threads |= record->ids[0] == record->ids[1];
        else if (type == PERF_RECORD_COMM && record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
            news.exec_tid = (pid_t)record->ids[1];
        else if (type == PERF_RECORD_COMM)
            news.renamed = true;
    }
    return news;
}

static bool read_sample(const struct sample_record *record, struct sample *sample)
{
    if (record->header.size < sizeof *record || record->abi != PERF_SAMPLE_REGS_ABI_64)
        return false;
    struct machine *machine = &sample->machine;
    for (int i = 0; i < REGISTERS; i++)
        machine->registers[NUMBER_OF(i)] = record->registers[i];
    uint64_t filled = 0;
    if (record->stack_room)
        memcpy(&filled, record->stack + record->stack_room, sizeof filled);
    machine->stack_start = machine->registers[REGISTER_SP];
    machine->stack = record->stack;
    machine->stack_size = MIN(filled, record->stack_room);
    sample->time = record->time;
    return true;
}

bool ring_next_sample(struct ring *ring, struct sample *sample)
{
    for (;;) {
        uint64_t at = ring->sample_at;
        store_release(&ring->control->data_tail, at);
        if (at >= ring->mark)
            return false;
        ring->sample_at = after(ring, at);
        sample->weight = ring->period;
        if (header_at(ring, at)->type == PERF_RECORD_SAMPLE &&
            read_sample(record_at(ring, at), sample))
            return true;
    }
}

void ring_skip(struct ring *ring)
{
    store_release(&ring->control->data_tail, load_acquire(&ring->control->data_head));
}
