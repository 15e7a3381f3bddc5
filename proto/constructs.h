/* The names of OpenMP's constructs that the collector knows. To one that ends in ": " it adds the
 * place in the source. */
#pragma once

#define CONSTRUCT_GROUP "omp"
#define CONSTRUCT_PARALLEL "omp parallel: "
#define CONSTRUCT_BARRIER "omp barrier"
#define CONSTRUCT_TASKWAIT "omp taskwait"
