/* GPTLsetoption and GPTLsetutr. */
#include <limits.h>
#include <stdio.h>

#include "agent/gptl/counters.h"
#include "agent/gptl/faults.h"
#include "agent/gptl/settings.h"
#include "support/cleanup.h"

#define ANY INT_MIN, INT_MAX
#define NAMED(option) option, #option

static const struct option {
    int code;
    const char *name;
    int *place; /* NULL if it has no effect */
    int least, most;
} options[] = {
    {NAMED(GPTLwall), &settings.wall, ANY},
    {NAMED(GPTLcpu), &settings.cpu, ANY},
    {NAMED(GPTLabort_on_error), &settings.abort_on_error, ANY},
    {NAMED(GPTLoverhead), &settings.overhead, ANY},
    {NAMED(GPTLdepthlimit), &settings.depth_limit, ANY},
    {NAMED(GPTLverbose), &settings.verbose, ANY},
    {NAMED(GPTLpercent), &settings.percent, ANY},
    {NAMED(GPTLdopr_preamble), &settings.preamble, ANY},
    {NAMED(GPTLdopr_threadsort), &settings.by_thread, ANY},
    {NAMED(GPTLdopr_multparent), &settings.parents, ANY},
    {NAMED(GPTLprint_method), &settings.print_method, GPTLfirst_parent, GPTLfull_tree},
    {NAMED(GPTLdopr_memusage), &settings.memory_usage, ANY},
    {NAMED(GPTLonlyprint_rank0), &settings.only_rank_0, ANY},
    {NAMED(GPTLmem_growth), &settings.memory_growth, 0, 100},
    {NAMED(GPTLpersec), &settings.per_second, ANY},
    {NAMED(GPTLmultiplex), NULL, ANY},
    {NAMED(GPTLnarrowprint), NULL, ANY},
    {NAMED(GPTLsync_mpi), NULL, ANY},
    {NAMED(GPTLdopr_collision), NULL, ANY},
    {NAMED(GPTLtablesize), NULL, 2, INT_MAX},
    {NAMED(GPTLmaxthreads), NULL, 1, INT_MAX},
};

static int set_option(const struct option *option, int value)
{
    KEEP_ERRNO;
    if (value < option->least || value > option->most)
        return fault_error("GPTLsetoption", "%s takes %d to %d, not %d", option->name,
                           option->least, option->most, value);
    if (option->place)
        *option->place = value;
    if (settings.verbose)
        printf("GPTLsetoption: %s = %d\n", option->name, value);
    /* Adding barriers on the word of some ranks could hang the job. */
    if (option->code == GPTLsync_mpi && value)
        fault_warning("GPTLsetoption", "GPTLsync_mpi has no effect; use perfd-wrap "
                                       "--sync-collectives");
    return 0;
}

int GPTLsetoption(int option, int value)
{
    if (settings.initialized)
        return fault_error(__func__, "options must be set before GPTLinitialize");
    for (size_t i = 0; i < LENGTH(options); i++) {
        if (options[i].code == option)
            return set_option(&options[i], value);
    }
    if (counters_is_option(option))
        return counters_set_option(option, value);
    return fault_error(__func__, "there is no option %d", option);
}

int GPTLsetutr(int clock)
{
    if (settings.initialized)
        return fault_error(__func__, "the clock must be chosen before GPTLinitialize");
    if (clock < GPTLgettimeofday || clock > GPTLplacebo || clock == GPTLread_real_time)
        return fault_error(__func__, "clock %d is not available", clock);
    return 0;
}
