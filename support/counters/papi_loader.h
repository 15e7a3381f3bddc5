/* PAPI, loaded when it is first wanted: nothing of perfd links with it. Any version from 5 on will
 * do, so a site's module is picked up through LD_LIBRARY_PATH. This header needs no papi.h. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "support/error.h"

#define PAPI_DONE 0      /* PAPI_OK */
#define PAPI_NO_SET (-1) /* PAPI_NULL */
#define PAPI_MOST_TERMS 12

/* Each is the function with PAPI_ in front of its name. */
struct papi {
    int version;    /* as PAPI_VERSION_NUMBER makes it, with major and minor alone */
    bool is_shared; /* the program had loaded it, so may well use it */
    int (*thread_init)(unsigned long (*id)(void));
    int (*register_thread)(void);
    int (*unregister_thread)(void);
    int (*event_name_to_code)(const char *name, int *code);
    int (*get_event_component)(int code);
    int (*create_eventset)(int *set);
    int (*add_event)(int set, int code);
    int (*add_named_event)(int set, const char *name);
    int (*overflow)(int set, int code, int threshold, int flags,
                    void (*handler)(int set, void *address, long long vector, void *context));
    int (*start)(int set);
    int (*read)(int set, long long *values);
    int (*stop)(int set, long long *values);
    int (*cleanup_eventset)(int set);
    int (*destroy_eventset)(int *set);
    char *(*strerror)(int result);
};

/* Loads and initialises it, the first time; that takes some 10 ms, and calls malloc. NULL, with
 * words that read well after "not counted: ", if it cannot. Any thread may call it. */
const struct papi *papi_load(struct error *why);

/* Whether the program has PAPI of its own. It loads nothing. */
bool papi_is_programs(void);

/* The rest need papi_load to have worked. */

/* Any other symbol of PAPI, or of the libpfm beneath it; NULL if there is none. */
void *papi_symbol(const char *name);

/* NULL if PAPI can count this CPU's events; else its own words for why not. */
const char *papi_cpu_fault(void);

struct papi_event {
    char name[256], meaning[1024];
    char component[64]; /* "perf_event" for those of the CPU and the kernel */
    bool is_native;
    /* Of a preset: the native events behind it, of which it has none on a CPU that lacks it. */
    size_t term_count;
    char terms[PAPI_MOST_TERMS][256];
    char derived[64], postfix[256]; /* how they are combined, such as "DERIVED_ADD" */
};

/* False if PAPI has no such code. */
bool papi_describe(int code, struct papi_event *event);

/* Visits all presets, also those that this CPU lacks, and with `natives` the native events of each
 * component that works. Only event_probe can tell whether one can be counted. */
void papi_list(bool natives, void (*visit)(const struct papi_event *event, void *data), void *data);
