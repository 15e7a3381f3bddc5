#include "steps.h"

void step_instrumented(const struct label *label)
{
    (void)label;
    work();
}
