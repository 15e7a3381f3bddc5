/* Counting by PAPI_read, for the events that only PAPI can read. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "agent/core/quiet.h"
#include "agent/counters/back_end.h"
#include "client-lib/held_fd.h"

/* PAPI accepts any name of a software-defined event, and reads this until it is registered. */
#define PLACEHOLDER (-1)

static const struct papi *papi;
static pid_t loader;

/* PAPI would read from its descriptors whatever the program has put behind their numbers. If it has
 * any, this one lies right after them, and goes when they do. */
static struct held_fd sentinel;
static bool has_sentinel;
static int first_free = -1;

static int lowest_free_descriptor(void)
{
    AUTO_CLOSE int fd = open("/", O_PATH | O_CLOEXEC);
    return fd;
}

int components_add(struct component_set *set, const char *name, struct error *why)
{
    if (papi_is_programs())
        return error_set(why, "the program has PAPI itself, whose counts must stay undisturbed");
    if (papi && (loader != getpid() || (has_sentinel && held_fd_get(&sentinel) < 0)))
        return error_set(why, "PAPI cannot go on after fork, or once its descriptors are closed");
    loader = getpid();
    if (first_free < 0)
        first_free = lowest_free_descriptor();
    if (!(papi = papi_load(why)))
        return -1;
    int code, result = papi->event_name_to_code(name, &code);
    if (result == PAPI_DONE && set->component >= 0 &&
        papi->get_event_component(code) != set->component)
        return 0;
    if (result == PAPI_DONE && set->id == PAPI_NO_SET)
        result = papi->create_eventset(&set->id);
    if (result == PAPI_DONE)
        result = papi->add_event(set->id, code);
    if (result != PAPI_DONE)
        return error_set(why, "PAPI cannot count it: %s", papi->strerror(result));
    set->component = papi->get_event_component(code);
    return 1;
}

int components_start(struct component_set *set, struct error *why)
{
    int result = papi->start(set->id);
    if (result != PAPI_DONE) {
        papi->cleanup_eventset(set->id);
        return error_set(why, "PAPI cannot start counting it: %s", papi->strerror(result));
    }
    if (!has_sentinel && lowest_free_descriptor() != first_free) {
        struct stat status = {0};
        int fd = memfd_create("perfd-papi", MFD_CLOEXEC);
        fstat(fd, &status);
        sentinel = (struct held_fd){fd, status.st_dev, status.st_ino};
        has_sentinel = true;
    }
    return 0;
}

/* The set has been running since it was made. */
static int open_bank(struct bank bank, pid_t thread, bool inherits, struct error *why)
{
    (void)thread, (void)inherits, (void)why;
    for (size_t i = 0; i < bank.size; i++)
        reading_set_flags(&bank.readings[i], COUNT_UNDEFINED, true);
    return 0;
}

static bool read_bank(const struct bank *bank, enum reader reader)
{
    (void)reader;
    OWN_CALLS;
    long long values[MOST_EVENTS];
    if ((has_sentinel && held_fd_get(&sentinel) < 0) ||
        papi->read(bank->terms->set, values) != PAPI_DONE)
        return false;
    for (size_t i = 0; i < bank->size; i++) {
        struct reading *reading = &bank->readings[i];
        if (values[i] == PLACEHOLDER)
            continue;
        reading_set_flags(reading, COUNT_UNDEFINED, false);
        store_relaxed(&reading->value, values[i] > 0 ? (uint64_t)values[i] : 0);
    }
    return true;
}

static void close_bank(struct bank bank)
{
    (void)bank;
}

const struct back_end component_back_end = {open_bank, read_bank, close_bank};
