/* The name in front of all that perfd-wrap says. */
#pragma once

#define WHO "perfd-wrap"
