/* The roster on disk, for the service that comes after this one. Later releases read it, so
 * fields are only ever added. */
#pragma once

#include "collectd/service/roster.h"

/* Failures are logged: the next service would resume the monitors early, which is the safe side. */
void roster_save(const struct roster *roster);

/* What is from before the last boot is passed over. */
void roster_load(struct roster *roster);
