/* A loss is stored with a phrase in the plural, since only a report knows the sum over all ranks.
 */
#pragma once

/* The phrase as it reads after the count 1. One that is not known stays as it is. The caller frees
 * the result. */
char *singular_of(const char *description);
