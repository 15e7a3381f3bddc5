/* The agent's side of what perfd-wrap settled with the site. */
#pragma once

#include <stdbool.h>

#include "client-lib/endpoint.h"
#include "proto/perfd.pb-c.h"

/* False under --pause-only. */
bool site_wants_profile(void);

/* Finds the collector's place, and tells the hello what became of the monitors. */
int site_find_collector(struct endpoint *collector, Wire__Hello *hello, struct error *error);
