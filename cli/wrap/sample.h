/* The part of sampling that has to be settled before the program starts. */
#pragma once

#include "cli/wrap/options.h"

/* Tells the agent if it is to use a timer. True if samples may be taken by a signal. */
bool sample_prepare(const struct options *options);
