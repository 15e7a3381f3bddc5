/* Reports a program to the site, and waits until the monitors are paused if they are to be. */
#pragma once

#include "client-lib/admission.h"
#include "support/config.h"

struct applicant {
    bool is_parent; /* the program is our parent, and not what we are about to become */
    bool is_chosen; /* by the user, and not by the site's default */
    bool counts;
    const char *runtime, *daemon; /* for a keeper */
};

/* It cannot fail: at worst the monitors are not paused, and there is no service. `warning` gets a
 * line for the user if anything went wrong. The admission's texts are static. */
struct admission admit(const struct config *config, const struct applicant *applicant,
                       struct error *warning);
