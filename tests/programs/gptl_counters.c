/* GPTL's counters, in regions that touch known numbers of pages: rank N, N + 1 times as many. */
#include <gptl.h>
#include <mpi.h>
#include <papi.h>

#include <gptlmpi.h>

#include "pages.h"

#define OK(call) CHECK((call) == 0)
#define FAILS(call) CHECK((call) == -1)

static double value_of(const char *timer, const char *event)
{
    double value;
    OK(GPTLget_eventvalue(timer, event, -1, &value));
    return value;
}

static void choose(void)
{
    int code;
    char name[PAPI_MAX_STR_LEN];
    OK(GPTL_PAPIlibraryinit());
    OK(GPTLsetoption(GPTLmultiplex, 1));
    OK(GPTLsetoption(PAPI_FP_OPS, 1));
    OK(GPTLsetoption(GPTL_FPI, 1));
    FAILS(GPTLsetoption(PAPI_L3_TCM, 1));
    OK(GPTLsetoption(PAPI_L1_DCM, 1));
    OK(GPTLsetoption(PAPI_L1_DCM, 0));
    OK(GPTLevent_name_to_code("perf::PAGE-FAULTS", &code));
    OK(GPTLsetoption(code, 1));
    CHECK(GPTLevent_name_to_code("PAPI_TOT_CYC", &code) == 0 && code == PAPI_TOT_CYC);
    CHECK(GPTLevent_name_to_code("GPTL_L3MRT", &code) == 0 && code == GPTL_L3MRT);
    CHECK(GPTLevent_code_to_name(PAPI_BR_MSP, name) == 0 && strcmp(name, "PAPI_BR_MSP") == 0);
    CHECK(GPTLevent_code_to_name(GPTL_CI, name) == 0 && strcmp(name, "GPTL_CI") == 0);
    FAILS(GPTLevent_code_to_name(12345, name));
}

static void timed(const char *timer, long pages)
{
    OK(GPTLstart(timer));
    if (pages)
        touch(pages);
    OK(GPTLstop(timer));
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    choose();
    OK(GPTLinitialize());
    warm_up();
    for (int i = 0; i < 4; i++)
        timed("pages", 250L * (rank + 1));
    timed("idle", 0);
    timed("b", 0);
    OK(GPTLstart("a"));
    touch(10);
    OK(GPTLstart("a"));
    touch(20);
    OK(GPTLstop("a"));
    OK(GPTLstop("a"));
    OK(GPTLstartstop_val("given", 1));

    double value;
    long long counts[4] = {0, 0, 0, -7}, pages = 1000L * (rank + 1);
    CHECK(value_of("pages", "PAPI_FP_OPS") == 8.0 * (double)pages);
    CHECK(value_of("pages", "GPTL_FPI") == 0.2 && value_of("a", "perf::PAGE-FAULTS") == 30);
    FAILS(GPTLget_eventvalue("idle", "GPTL_FPI", -1, &value));
    FAILS(GPTLget_eventvalue("pages", "PAPI_L3_TCM", -1, &value));
    FAILS(GPTLget_eventvalue("pages", "GPTL_IPC", -1, &value));
    OK(GPTLquerycounters("pages", -1, counts));
    CHECK(counts[0] == 8 * pages && counts[1] == 40 * pages && counts[2] == pages);
    CHECK(counts[3] == -7);
    OK(GPTLpr(rank));
    OK(GPTLpr_summary(MPI_COMM_WORLD));
    OK(GPTLreset());
    timed("pages", 5);
    CHECK(value_of("pages", "PAPI_FP_OPS") == 40);
    return MPI_Finalize();
}
