/* Uses PAPI itself, from initialising it to shutting it down, and checks its own counts. */
#include <papi.h>

#include "pages.h"

int main(void)
{
    int set = PAPI_NULL;
    long long faults;
    warm_up();
    CHECK(PAPI_is_initialized() == PAPI_NOT_INITED);
    CHECK(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    CHECK(PAPI_create_eventset(&set) == PAPI_OK && set == 0);
    CHECK(PAPI_add_named_event(set, "perf::PAGE-FAULTS") == PAPI_OK);
    CHECK(PAPI_start(set) == PAPI_OK && PAPI_read(set, &faults) == PAPI_OK);
    CHECK(PAPI_reset(set) == PAPI_OK);
    touch(4000);
    CHECK(PAPI_read(set, &faults) == PAPI_OK && faults == 4000);
    CHECK(PAPI_stop(set, &faults) == PAPI_OK);
    PAPI_shutdown();
    touch(6000);
    return 0;
}
