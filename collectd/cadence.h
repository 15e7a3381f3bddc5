/* How often a node publishes while its run goes on. A job as a whole stays under about 100 files
 * and 50 MB a second on the shared file system, however many nodes it has. */
#pragma once

#include <stddef.h>

struct cadence {
    double store_s;  /* between writes to the working file */
    double digest_s; /* between publishes of any kind */
    double whole_s;  /* between publishes of the whole file */
};

/* `save_s` is how long the last write took, and `whole_size` the size of the last whole file. */
struct cadence cadence_for(size_t nodes, size_t whole_size, double save_s);
