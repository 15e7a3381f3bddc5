/* Has a software-defined event of PAPI's, which nothing but PAPI_read can read. */
#include <perfd.h>
#include <stdint.h>

#include <sde_lib.h>

int main(void)
{
    static long long cells;
    papi_sde_register_counter(papi_sde_init("mesh"), "cells", PAPI_SDE_RO | PAPI_SDE_DELTA,
                              PAPI_SDE_long_long, &cells);
    perfd_begin("solve");
    cells += 30;
    perfd_begin("refine");
    cells += 12;
    perfd_end("refine");
    perfd_end("solve");
    cells += 100;
    return 0;
}
