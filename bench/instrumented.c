#include "steps.h"

void STEP(const struct label *label)
{
    (void)label;
    work();
}
