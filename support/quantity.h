/* Numbers with a unit, as users write them: 90d, 30 min, 512M. */
#pragma once

#include <stdbool.h>

#include "support/error.h"

/* Seconds, minutes, hours, days, weeks or years, each cut as short as one likes. A bare number
 * counts `bare_s` seconds each, and is refused if that is 0. */
bool quantity_seconds(const char *text, double bare_s, double *seconds);

/* Fails for an age in "m". Tools differ on what that is, and a wrong guess would empty a store. */
int quantity_check_age(const char *text, struct error *error);

/* A bare number, or one with K, M, G or T, also written MB or MiB; all are powers of 1024. */
bool quantity_bytes(const char *text, double *bytes);
