/* How PAPI works out a preset from native events. */
#pragma once

#include "support/counters/papi_loader.h"

/* The preset as a weighted sum of its terms. False if it is none, as a rate is not: such a thing
 * cannot be added up over calls, threads or ranks. */
bool preset_weights(const struct papi_event *preset, double weights[PAPI_MOST_TERMS]);
