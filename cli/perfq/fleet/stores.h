/* The stores of a site, where each user has one. */
#pragma once

#include "support/texts.h"

/* Adds the directories that fit `setting`, a path with %u, %U or %h, each once. Returns how many
 * more there are that the user may not read. */
size_t stores_find(struct texts *stores, const char *setting);
