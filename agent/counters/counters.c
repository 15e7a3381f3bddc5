#include "agent/counters/counters.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "agent/core/next.h"
#include "agent/core/quiet.h"
#include "agent/core/threads.h"
#include "agent/counters/calibrate.h"
#include "agent/counters/descriptors.h"
#include "agent/counters/ledger.h"
#include "agent/counters/meters.h"
#include "agent/counters/totals.h"
#include "client-lib/launch.h"
#include "support/say.h"
#include "support/text.h"

#define POPULATE_READ 22 /* MADV_POPULATE_READ */

/* The linker's name for the start of the agent. */
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

/* Guards what follows. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct counter_plan plan;
static bool has_read_environment, is_recording, may_start_thread;
static double refresh_s;
static size_t inherited_count; /* the events of the parent, after fork */
static struct error unsaid;    /* a fault of the environment's list, until the process records */
static bool is_environment_told, is_file_told;

/* Without the helper nobody knows what the words mean, but each gets its row and the reason. */
static void plan_nothing(const char *list, const char *why)
{
    for (plan.count = 0; *(list += strspn(list, ", \t")) && plan.count < PLAN_EVENTS;) {
        struct planned_event *event = memset(&plan.events[plan.count++], 0, sizeof *event);
        int length = (int)strcspn(list, ", \t");
        snprintf(event->name, sizeof event->name, "%.*s", length, list);
        snprintf(event->reason, sizeof event->reason, "%.*s", (int)sizeof event->reason - 1, why);
        list += length;
    }
    plan.fault.text[0] = plan.file_fault.text[0] = '\0';
}

static void start_counting(size_t end)
{
    if (end == counted.event_count)
        return;
    counted.sees_calls = next_is_ours(dlsym(RTLD_DEFAULT, "dup3"));
    meters_lock();
    size_t first_term = counted.term_count;
    counted_take_in(counted.event_count, end);
    store_release(&counted.event_count, end);
    meters_extend(first_term);
    meters_unlock();
}

/* Leaves what is wrong with the list in plan.fault. */
static void take_in(const char *list, struct event_list *added)
{
    struct error error;
    if (counter_plan_ask(&plan, NULL, PLAN_FOR_LIST, list, &error) < 0)
        plan_nothing(list, error.text);
    size_t end = counted.event_count;
    for (size_t i = added->count = 0; i < plan.count; i++) {
        int index = counted_find(plan.events[i].name);
        if (index < 0 && end == MOST_EVENTS) {
            error_set(&plan.fault, "%s is left out, as %d events are the most", plan.events[i].name,
                      MOST_EVENTS);
            continue;
        }
        if (index < 0)
            counted.events[index = (int)end++].plan = plan.events[i];
        added->events[added->count++] = (uint8_t)index;
    }
    start_counting(end);
}

static void take_in_environment(void)
{
    static char list[PLAN_LIST_SIZE];
    const char *source = has_read_environment ? NULL : counter_list_read(list);
    has_read_environment = true;
    if (!source)
        return;
    take_in(list, &(struct event_list){0});
    is_environment_told = counter_list_is_told(list);
    if (plan.fault.text[0])
        error_set(&unsaid, "%s: %s", source, plan.fault.text);
}

/* perfd-wrap's helper cannot try the events that only the program's own PAPI can. */
static void tell(size_t first, const char *fault, bool is_told)
{
    const struct planned_event *events[MOST_EVENTS];
    size_t count = 0;
    for (size_t i = first; i < counted.event_count; i++) {
        const struct planned_event *event = &counted.events[i].plan;
        if (event->reason[0] && (!is_told || event->recipe.source >= EVENT_GENERIC))
            events[count++] = event;
    }
    bool has_fault = fault[0] && !is_told;
    bool has_file_fault = plan.file_fault.text[0] && !is_told && !is_file_told;
    is_file_told |= plan.file_fault.text[0] != '\0';
    if ((!count && !has_fault && !has_file_fault) || launch_read().rank != 0)
        return;
    if (has_file_fault)
        counter_plan_tell_file("perfd", &plan);
    if (has_fault)
        say("perfd", "%s; running with the rest of the counters", fault);
    counter_plan_tell("perfd", events, count);
}

/* Code or a table that is first read inside a region would add page faults of ours to it. */
static void map_own_pages(void)
{
    uintptr_t base = (uintptr_t)&__ehdr_start, page = (uintptr_t)getpagesize();
    const ElfW(Phdr) *part = (const ElfW(Phdr) *)(base + __ehdr_start.e_phoff);
    for (int i = 0; i < __ehdr_start.e_phnum; i++, part++) {
        uintptr_t start = base + part->p_vaddr;
        if (part->p_type == PT_LOAD)
            madvise((void *)(start - start % page), part->p_memsz + start % page, POPULATE_READ);
    }
}

static void begin_recording(void)
{
    if (counted.term_count) {
        map_own_pages();
        ledger_start();
        if (gettid() == counted.process)
            thread_adopt();
        ledger_update();
        calibrate();
    }
    if (counted.event_count)
        totals_refresh(false);
    if (counted.term_count)
        counters_resume_thread();
}

/* The first object is the program. */
static int find_program(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct link_map *program = data;
    program->l_addr = object->dlpi_addr;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
            program->l_ld = (ElfW(Dyn) *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
    }
    return 1;
}

/* By its own list of libraries, since a preloaded one says nothing of the program. */
static bool program_needs_agent(void)
{
    struct link_map program = {0};
    dl_iterate_phdr(find_program, &program);
    const char *names = NULL;
    for (const ElfW(Dyn) *entry = program.l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            names = (const char *)entry->d_un.d_ptr +
                    (entry->d_un.d_ptr < program.l_addr ? program.l_addr : 0);
    }
    for (const ElfW(Dyn) *entry = program.l_ld; names && entry->d_tag != DT_NULL; entry++) {
        const char *name = entry->d_tag == DT_NEEDED ? names + entry->d_un.d_val : "";
        if (text_starts_with(name, "libperfd") || text_starts_with(name, "libmpi"))
            return true;
    }
    return false;
}

void counters_anticipate(void)
{
    if (!program_needs_agent())
        return;
    QUIET;
    pthread_mutex_lock(&lock);
    take_in_environment();
    pthread_mutex_unlock(&lock);
}

void counters_join(double interval_s, bool may_have_thread)
{
    QUIET;
    pthread_mutex_lock(&lock);
    refresh_s = interval_s;
    may_start_thread = may_have_thread;
    take_in_environment();
    if (inherited_count)
        start_counting(inherited_count);
    else
        tell(0, unsaid.text, is_environment_told);
    store_release(&is_recording, true);
    begin_recording();
    pthread_mutex_unlock(&lock);
}

int counters_add(const char *list, bool speaks, struct event_list *added, struct error *error)
{
    QUIET;
    pthread_mutex_lock(&lock);
    size_t first = counted.event_count;
    take_in(list, added);
    if (counted.event_count > first)
        begin_recording();
    if (speaks)
        tell(first, plan.fault.text, false);
    *error = plan.fault;
    for (size_t i = 0; i < added->count && !error->text[0]; i++) {
        const struct planned_event *event = &counted.events[added->events[i]].plan;
        if (event->reason[0])
            error_set(error, "%s is not available: %s", event->name, event->reason);
    }
    pthread_mutex_unlock(&lock);
    return error->text[0] ? -1 : 0;
}

void counters_refresh(bool is_final)
{
    if (!load_acquire(&counted.event_count) || !load_acquire(&is_recording) ||
        getpid() != counted.process)
        return;
    if (ledger_readings())
        ledger_update();
    totals_refresh(is_final);
}

void counters_lose_thread(void)
{
    store_relaxed(&may_start_thread, false);
    totals_stop_thread();
}

bool counters_pause_thread(void)
{
    return load_relaxed(&counted.term_count) && getpid() == counted.process && totals_stop_thread();
}

void counters_resume_thread(void)
{
    if (load_relaxed(&may_start_thread))
        totals_start_thread(refresh_s);
}

void counters_forget(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    is_recording = false;
    may_start_thread = false;
    totals_forget();
    if (!counted.event_count)
        return;
    descriptors_forget();
    meters_forget();
    ledger_forget();
    inherited_count = counted.event_count;
    counted.event_count = counted.term_count = 0;
}
