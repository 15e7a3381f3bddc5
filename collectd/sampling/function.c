#include "collectd/sampling/function.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>

#include "collectd/binary.h"
#include "collectd/symbols.h"
#include "support/cleanup.h"
#include "support/demangle.h"
#include "support/text.h"

#define INNER "__GI_" /* in front of the C library's names for its own calls */

const struct function function_other = {"(other)", .build_id = ""};
const struct function function_perfd = {"(perfd)", .build_id = ""};
const struct function function_threads = {"(other threads)", .build_id = ""};
const struct function function_cut = {"(callers unknown)", .build_id = ""};
const struct function function_mpi = {"(MPI)", .build_id = ""};
static const struct function generated = {"(generated code)", .build_id = ""};

struct module_names {
    struct binary *binary;
    struct map by_address, by_start; /* to the functions in `by_name` */
    struct map by_name;
    struct map files; /* copies, since libdw's texts may lie in the mapped file */
};

/* MPI calls belong to no module. There are a few hundred at most. */
static struct map calls;

static void forget_names(struct module_names *names)
{
    MAP_FOREACH (slot, &names->by_name) {
        struct function *function = slot->value;
        free((char *)function->name);
        free((char *)function->file);
        free(function);
    }
    MAP_FOREACH (slot, &names->files)
        free(slot->value);
    map_clear(&names->files);
    map_clear(&names->by_name);
    map_clear(&names->by_start);
    map_clear(&names->by_address);
    binary_destroy(names->binary);
    free(names);
}

static struct module_names *names_of(struct module *module)
{
    if (!module->names) {
        module->names = must_calloc(1, sizeof *module->names);
        module->forget_names = forget_names;
        module->names->binary = binary_create(module->path, module->build_id);
        if (module->fd >= 0)
            binary_offer(module->names->binary, fcntl(module->fd, F_DUPFD_CLOEXEC, 0));
    }
    return module->names;
}

static struct symbols *symbols_of(struct module *module)
{
    return module_is_intact(module) ? binary_symbols(names_of(module)->binary) : NULL;
}

/* Every program starts in the C library, whose debug files would take longer to unpack than a
 * short job runs. */
static bool has_lines(const struct module *module)
{
    return module && module->kind == MODULE_USER;
}

static const struct function *intern(struct map *known, struct function function)
{
    uint64_t key = hash_text(hash_text(HASH_START, function.name), function.file);
    const struct function *found = map_get(known, key);
    if (found)
        return found;
    function.name = must_strdup(function.name);
    function.file = function.file ? must_strdup(function.file) : NULL;
    return must_put(known, key, must_copy(&function, sizeof function));
}

static const struct function *describe(struct module *module, uint64_t start, const char *symbol)
{
    CLEANUP(site_clear) struct site site = {0};
    if (symbol && has_lines(module))
        site = binary_describe_function(module->names->binary, start);
    else if (symbol)
        site.function = demangle(symbol + (text_starts_with(symbol, INNER) ? strlen(INNER) : 0));
    else if (start)
        site.function = must_format("%s+0x%" PRIx64, text_basename(module->path), start);
    else
        site.function = must_format("(in %s)", text_basename(module->path));
    return intern(
        &module->names->by_name,
        (struct function){site.function, module->path, module->build_id, site.file, site.line});
}

const struct function *function_at(const struct trace_frame *frame)
{
    struct module *module = frame->module;
    if (!module)
        return &generated;
    struct module_names *names = names_of(module);
    const struct function *function = map_get(&names->by_address, frame->address);
    if (function)
        return function;

    struct symbols *symbols = symbols_of(module);
    struct place place = symbols ? symbols_find_symbol(symbols, frame->address) : (struct place){0};
    uint64_t start = place.symbol  ? place.symbol_start
                     : module->cfi ? cfi_function_start(module->cfi, frame->address)
                                   : 0;
    if (!(function = map_get(&names->by_start, start)))
        function = must_put(&names->by_start, start, (void *)describe(module, start, place.symbol));
    return must_put(&names->by_address, frame->address, (void *)function);
}

/* What follows "MPI_" in the name of the call; NULL if it is none. */
static const char *stem_of(const char *name, enum module_kind kind)
{
    static const char *const starts[] = {"MPI_", "PMPI_", "general_MPI_", "wrap_", "direct_"};
    for (size_t i = 0; i < (kind == MODULE_PERFD ? LENGTH(starts) : 2); i++) {
        const char *stem = name + strlen(starts[i]);
        if (text_starts_with(name, starts[i]) && isupper((unsigned char)*stem))
            return stem;
    }
    return NULL;
}

const struct function *function_mpi_call(const struct trace_frame *frame)
{
    if (!frame->module)
        return NULL;
    const char *stem = stem_of(function_at(frame)->name, frame->module->kind);
    AUTO_FREE char *name = stem ? must_format("MPI_%s", stem) : NULL;
    return name ? intern(&calls, (struct function){name, .build_id = ""}) : NULL;
}

const char *function_line(const struct trace_frame *frame, int *line)
{
    struct symbols *symbols = has_lines(frame->module) ? symbols_of(frame->module) : NULL;
    struct place place = symbols ? symbols_find_line(symbols, frame->address) : (struct place){0};
    *line = place.file ? place.line : 0;
    if (!place.file)
        return NULL;
    struct map *files = &frame->module->names->files;
    uint64_t key = hash_text(HASH_START, place.file);
    const char *known = map_get(files, key);
    return known ? known : must_put(files, key, must_strdup(place.file));
}
