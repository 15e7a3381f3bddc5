#include "collectd/binary.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "collectd/symbols.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/demangle.h"
#include "support/text.h"

struct binary {
    char *path, *build_id;
    int offered;
    struct symbols *symbols;
    bool tried_path;
};

struct binary *binary_create(const char *path, const char *build_id)
{
    struct binary *binary = must_calloc(1, sizeof *binary);
    binary->path = must_strdup(path);
    binary->build_id = must_strdup(build_id);
    binary->offered = -1;
    return binary;
}

void binary_destroy(struct binary *binary)
{
    symbols_close(binary->symbols);
    cleanup_close(&binary->offered);
    free(binary->path);
    free(binary->build_id);
    free(binary);
}

const char *binary_path(const struct binary *binary)
{
    return binary->path;
}

const char *binary_build_id(const struct binary *binary)
{
    return binary->build_id;
}

void binary_offer(struct binary *binary, int fd)
{
    int none = -1;
    if (!__atomic_compare_exchange_n(&binary->offered, &none, fd, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        close(fd);
}

/* A rank that was killed early may not have passed the descriptor. */
static void load_symbols(struct binary *binary)
{
    int fd = __atomic_exchange_n(&binary->offered, -1, __ATOMIC_ACQ_REL);
    if (fd >= 0)
        binary->symbols = symbols_open(binary->path, fd, binary->build_id);
    if (!binary->symbols && !binary->tried_path) {
        binary->tried_path = true;
        fd = open(binary->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        binary->symbols = fd < 0 ? NULL : symbols_open(binary->path, fd, binary->build_id);
    }
}

struct symbols *binary_symbols(struct binary *binary)
{
    if (!binary->symbols)
        load_symbols(binary);
    return binary->symbols;
}

static struct site site_at(const struct binary *binary, uint64_t address, struct place place)
{
    struct site site = {.function = place.function ? demangle(place.function) : NULL};
    if (site.function && place.file && place.line > 0) {
        site.file = must_strdup(place.file);
        site.line = place.line;
        site.label = must_format("%s (%s:%d)", site.function, text_basename(site.file), site.line);
    } else if (site.function && place.symbol) {
        AUTO_FREE char *symbol = demangle(place.symbol);
        site.label = must_format("%s+0x%" PRIx64, symbol, address - place.symbol_start);
    } else {
        site.label = must_format("%s+0x%" PRIx64, text_basename(binary->path), address);
    }
    return site;
}

struct site binary_describe(struct binary *binary, uint64_t address)
{
    /* The instruction before the return address is the call; the one after may be another line. */
    return site_at(binary, address,
                   binary_symbols(binary) ? symbols_find_caller(binary->symbols, address - 1)
                                          : (struct place){0});
}

struct site binary_describe_function(struct binary *binary, uint64_t address)
{
    struct place place = binary_symbols(binary) ? symbols_find_function(binary->symbols, address)
                                                : (struct place){0};
    struct site site = site_at(binary, address, place);
    if (!site.function)
        site.function = must_strdup(site.label);
    /* GCC's body of a parallel region or task must not pass for a call of its function. */
    if (place.symbol && strstr(place.symbol, "._omp_fn.")) {
        AUTO_FREE char *function = site.function;
        site.function = must_format("OpenMP: %s", site.file ? site.label : function);
    }
    return site;
}

void site_clear(struct site *site)
{
    free(site->function);
    free(site->file);
    free(site->label);
    *site = (struct site){0};
}
