/* How a collector's headline figures get to the site service. */
#pragma once

#include <signal.h>

#include "proto/perfd.pb-c.h"

#define FIGURE(name) WIRE__HEADLINE__FIGURE__##name
#define FIGURE_KINDS (FIGURE(MPI_ESTIMATED) + 1)

/* The service asks with a signal, so a collector does nothing at a site that wants no figures.
 * This one does no harm to a collector that is still starting, or is of an earlier release. */
#define FIGURES_SIGNAL SIGURG

#define FIGURES_LIMIT (16 << 10) /* bytes of the request */
#define FIGURES_RUNS 32
#define FIGURES_EVENTS 25     /* of one run */
#define FIGURES_TEXT_LIMIT 64 /* bytes */
