/* The site's settings, in a program that was linked with the agent and not wrapped. */
#pragma once

#include "client-lib/site_settings.h"

/* All empty until settings_load. */
extern struct site_settings site_settings __attribute__((visibility("hidden")));

/* Fills them in if the site has a configuration. A failure is left in their `problem`. */
void settings_load(void);
