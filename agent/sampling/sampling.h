/* Decides how this process is sampled. Usually the collector does it all, and is only asked. */
#pragma once

#include "proto/perfd.pb-c.h"

/* When the process starts to record. NULL if it is not to be sampled. */
Wire__Sampling *sampling_start(void);
