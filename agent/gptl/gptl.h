/* The interface of GPTL 8, the General Purpose Timing Library, on top of perfd.
 *
 *     cc app.c $(pkg-config --cflags --libs perfd-gptl)
 *
 * Timers work as they do in GPTL, and perfq has them as regions too. Unless a function says
 * otherwise, it returns 0, or -1 after a line on stderr. A thread is given by its number, or by -1
 * for the calling one. */
#ifndef GPTL_H
#define GPTL_H

/* The Fortran module and gptl.inc get their constants from these lines. */
typedef enum {
    GPTLwall = 1,             /* on: the wallclock columns */
    GPTLcpu = 2,              /* off: also measure the process's user and system time */
    GPTLabort_on_error = 3,   /* off: an error ends the program */
    GPTLoverhead = 4,         /* on: the columns for what the timers themselves cost */
    GPTLdepthlimit = 5,       /* timers that are nested deeper than this do nothing */
    GPTLverbose = 6,          /* off: print each option as it is set */
    GPTLpercent = 9,          /* off: a column for the share of the first timer */
    GPTLpersec = 10,          /* on: after each event's column, its millions a second */
    GPTLdopr_preamble = 12,   /* on: the legend of timing.N */
    GPTLdopr_threadsort = 13, /* on: its section that compares threads */
    GPTLdopr_multparent = 14, /* on: its section on timers with several parents */
    GPTLprint_method = 16,    /* a GPTLMethod */
    GPTLdopr_memusage = 27,   /* off: say when the resident memory has grown */
    GPTLonlyprint_rank0 = 52, /* off: only rank 0 prints errors and warnings */
    GPTLmem_growth = 53,      /* the least growth to speak of, in percent */

    /* Accepted, with no effect. */
    GPTLsync_mpi = 0,
    GPTLnarrowprint = 7,
    GPTLmultiplex = 11, /* events that do not fit are always multiplexed */
    GPTLdopr_collision = 15,
    GPTLtablesize = 50,
    GPTLmaxthreads = 51,

    /* Metrics: see perfq events. The code of any PAPI event is an option too. */
    GPTL_IPC = 17,
    GPTL_CI = 18,
    GPTL_FPC = 19,
    GPTL_FPI = 20,
    GPTL_LSTPI = 21,
    GPTL_DCMRT = 22,
    GPTL_LSTPDCM = 23,
    GPTL_L2MRT = 24,
    GPTL_LSTPL2M = 25,
    GPTL_L3MRT = 26
} GPTLoption;

/* Whichever is chosen, perfd reads its own clock. */
typedef enum {
    GPTLgettimeofday = 1,
    GPTLnanotime = 2,
    GPTLread_real_time = 3, /* fails */
    GPTLmpiwtime = 4,
    GPTLclockgettime = 5,
    GPTLpapitime = 6,
    GPTLplacebo = 7
} GPTLFuncoption;

/* Where timing.N puts a timer that has several parents. */
typedef enum {
    GPTLfirst_parent = 1,
    GPTLlast_parent = 2,
    GPTLmost_frequent = 3, /* the default */
    GPTLfull_tree = 4
} GPTLMethod;

#if defined(__GNUC__)
#define GPTL_API __attribute__((visibility("default")))
#else
#define GPTL_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Options and the clock are chosen before GPTLinitialize. GPTLfinalize drops them and all timers.
 */
GPTL_API int GPTLsetoption(int option, int value);
GPTL_API int GPTLsetutr(int clock);
GPTL_API int GPTLinitialize(void);
GPTL_API int GPTLfinalize(void);

/* A name has 63 characters at most. A handle of 0 is filled in; any other must be the name's. */
GPTL_API int GPTLstart(const char *name);
GPTL_API int GPTLstop(const char *name);
GPTL_API int GPTLinit_handle(const char *name, int *handle);
GPTL_API int GPTLstart_handle(const char *name, int *handle);
GPTL_API int GPTLstop_handle(const char *name, int *handle);

/* Counts one call that the program has timed itself. */
GPTL_API int GPTLstartstop_val(const char *name, double seconds);

/* While timers are disabled, starts and stops are ignored in all threads. */
GPTL_API int GPTLenable(void);
GPTL_API int GPTLdisable(void);

/* These zero timers in all threads, and turn the caller's off. The store keeps its totals. */
GPTL_API int GPTLreset(void);
GPTL_API int GPTLreset_timer(const char *name);

/* GPTLpr writes timing.ID. A negative ID, or the name "stderr", means standard error. */
GPTL_API int GPTLpr(int id);
GPTL_API int GPTLpr_file(const char *path);

/* A timer's figures as of its last stop, in seconds. `counters` gets the counts of the events
 * that the options have turned on, in their order. */
GPTL_API int GPTLquery(const char *name, int thread, int *count, int *is_on, double *wall,
                       double *user, double *system, long long *counters, int most_counters);
GPTL_API int GPTLquerycounters(const char *name, int thread, long long *counters);
GPTL_API int GPTLget_count(const char *name, int thread, int *count);
GPTL_API int GPTLget_wallclock(const char *name, int thread, double *seconds);
GPTL_API int GPTLget_wallclock_latest(const char *name, int thread, double *seconds);

/* The time of the slowest thread, and how far that is above the average. */
GPTL_API int GPTLget_threadwork(const char *name, double *most, double *imbalance);

/* Timers are numbered from 0 by their first start. The name gets a terminator if there is room. */
GPTL_API int GPTLget_nregions(int thread, int *count);
GPTL_API int GPTLget_regionname(int thread, int number, char *name, int room);

/* The seconds since GPTLinitialize, and the process's CPU time. */
GPTL_API int GPTLstamp(double *wall, double *user, double *system);

/* In MiB: the peak of resident memory; the present virtual and resident sizes. */
GPTL_API int GPTLget_memusage(float *peak);
GPTL_API int GPTLget_procsiz(float *size, float *resident);
GPTL_API int GPTLprint_memusage(const char *label);
GPTL_API int GPTLprint_rusage(const char *label);

/* These return how many there have been. */
GPTL_API int GPTLnum_errors(void);
GPTL_API int GPTLnum_warn(void);

/* Only a program that calls PAPI itself needs this. */
GPTL_API int GPTL_PAPIlibraryinit(void);

/* For events and the metrics above. A name needs room for 128 bytes. */
GPTL_API int GPTLevent_name_to_code(const char *event, int *code);
GPTL_API int GPTLevent_code_to_name(int code, char *event);

/* Any event that is being counted, or a metric of those, as of the timer's last stop. */
GPTL_API int GPTLget_eventvalue(const char *name, const char *event, int thread, double *value);

#ifdef __cplusplus
}
#endif

/* Programs from before GPTL had gptlmpi.h expect its functions here, with or without MPI. */
#if defined(HAVE_MPI) && defined(__has_include)
#if __has_include(<mpi.h>)
#include <mpi.h>
#endif
#endif
#if defined(MPI_VERSION)
#include "gptlmpi.h"
#elif !defined(__cplusplus) && (!defined(__STDC_VERSION__) || __STDC_VERSION__ <= 201710L)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
GPTL_API int GPTLpr_summary();
GPTL_API int GPTLpr_summary_file();
GPTL_API int GPTLbarrier();
#pragma GCC diagnostic pop
#endif

#endif
