/* A program or library that call sites lie in, and the names of those sites. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct binary;

struct site {
    char *function, *file; /* NULL where unknown */
    int line;              /* 0 where unknown */
    char *label;           /* "function (file:line)", "function+0x1f" or "object+0x401f" */
};

struct binary *binary_create(const char *path, const char *build_id);
void binary_destroy(struct binary *binary);

const char *binary_path(const struct binary *binary);
const char *binary_build_id(const struct binary *binary);

/* Takes over a descriptor of the file, which may no longer be found by its path. It may be called
 * while another thread describes sites. */
void binary_offer(struct binary *binary, int fd);

/* NULL if the file cannot be read. Like the next two, keep it off the event loop. */
struct symbols *binary_symbols(struct binary *binary);

/* Names the call that returns to `address`. It reads the file, so keep it off the event loop. */
struct site binary_describe(struct binary *binary, uint64_t address);

/* Names the function that starts at `address`. Its `function` is never NULL. */
struct site binary_describe_function(struct binary *binary, uint64_t address);

void site_clear(struct site *site);
