#include "collectd/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "collectd/elf_file.h"
#include "support/alloc.h"
#include "support/cleanup.h"
#include "support/text.h"

/* libdw's own look-ups scan every symbol for each address, and miss units that have no entry in
 * .debug_aranges, which clang does not write. So both get a sorted table here. */
struct range {
    uint64_t start, end;
    const void *what;  /* a symbol's name, or a unit's Dwarf_Die */
    bool is_preferred; /* among those with one start */
};

typedef ARRAY(struct range) range_table;

struct symbols {
    Dwfl *session;
    Dwfl_Module *module;
    Dwarf_Addr dwarf_bias;
    range_table functions, units;
    bool has_read_units;
    uint64_t key;
    unsigned users;
};

/* Call sites and samples lie in the same files. The lock guards this, and each one's users. */
static struct map open_files;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool link_leads_anywhere(const char *path, const char *link)
{
    AUTO_FREE char *real = realpath(path, NULL);
    const char *from = real ? real : path;
    int length = (int)(text_basename(from) - from);
    const char *const ways[][2] = {{"", ""}, {"", ".debug/"}, {"/usr/lib/debug", ""}};
    for (size_t i = 0; i < LENGTH(ways); i++) {
        AUTO_FREE char *file =
            must_format("%s%.*s%s%s", ways[i][0], length, from, ways[i][1], link);
        if (access(link[0] == '/' ? link : file, R_OK) == 0)
            return true;
    }
    return false;
}

/* If its own search fails, libdw loads a client for debug servers, and twenty libraries with it.
 * That takes longer than all else at the end of a short job. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found)
{
    if (path && link && link_leads_anywhere(path, link))
        return dwfl_standard_find_debuginfo(module, data, name, base, path, link, checksum, found);
    return dwfl_build_id_find_debuginfo(module, data, name, base, path, link, checksum, found);
}

static const Dwfl_Callbacks callbacks = {
    .find_elf = dwfl_build_id_find_elf,
    .find_debuginfo = find_debug_file,
    .section_address = dwfl_offline_section_address,
};

#define DIGIT_BITS 11
#define DIGITS (1 << DIGIT_BITS)

static uint64_t order_of(const struct range *range)
{
    return range->start << 1 | range->is_preferred;
}

/* By radix, since qsort would be most of a short job's collector's work for a large library. */
static void sort_ranges(range_table *table)
{
    AUTO_FREE struct range *spare = must_calloc(table->count + 1, sizeof *spare);
    uint64_t all = 0;
    for (size_t i = 0; i < table->count; i++)
        all |= order_of(&table->items[i]);
    for (int shift = 0; shift < 64 && all >> shift; shift += DIGIT_BITS) {
        size_t places[DIGITS + 1] = {0};
        for (size_t i = 0; i < table->count; i++)
            places[(order_of(&table->items[i]) >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            places[digit] += places[digit - 1];
        for (size_t i = 0; i < table->count; i++)
            spare[places[(order_of(&table->items[i]) >> shift) % DIGITS]++] = table->items[i];
        memcpy(table->items, spare, table->count * sizeof *spare);
    }
}

static const struct range *find_range(const range_table *table, uint64_t address)
{
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && address < table->items[low - 1].end ? &table->items[low - 1] : NULL;
}

static void index_functions(struct symbols *symbols)
{
    int count = dwfl_module_getsymtab(symbols->module);
    for (int i = 0; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name =
            dwfl_module_getsym_info(symbols->module, i, &symbol, &start, NULL, NULL, NULL);
        /* A program that is not position-independent knows a library's function by its own stub,
         * which has an address and no size. */
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_value > 0 &&
            (symbol.st_size > 0 || symbol.st_shndx == SHN_UNDEF))
            *array_push(&symbols->functions) =
                (struct range){start, start + MAX(symbol.st_size, 1), name,
                               GELF_ST_BIND(symbol.st_info) == STB_GLOBAL};
    }
    sort_ranges(&symbols->functions);
}

static void index_units(struct symbols *symbols)
{
    symbols->has_read_units = true;
    Dwarf_Addr *bias = &symbols->dwarf_bias;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(symbols->module, unit, bias));) {
        Dwarf_Addr base, start, end;
        for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;) {
            if (start > 0) /* code that the linker dropped stays at 0 */
                *array_push(&symbols->units) = (struct range){start, end, unit, false};
        }
    }
    sort_ranges(&symbols->units);
}

static bool has_build_id(Dwfl_Module *module, const char *wanted)
{
    const unsigned char *bytes;
    GElf_Addr address;
    int length = dwfl_module_build_id(module, &bytes, &address);
    for (int i = 0; i < length && *wanted; i++, wanted += 2) {
        char digits[3];
        snprintf(digits, sizeof digits, "%02x", bytes[i]);
        if (strncmp(wanted, digits, 2) != 0)
            return false;
    }
    return *wanted == '\0';
}

static void destroy(struct symbols *symbols)
{
    dwfl_end(symbols->session);
    free(symbols->functions.items);
    free(symbols->units.items);
    free(symbols);
}

/* Takes over `fd`. */
static struct symbols *read_file(const char *path, int fd, uint64_t key)
{
    elf_file_guard();
    struct symbols *symbols = must_calloc(1, sizeof *symbols);
    if ((symbols->session = dwfl_begin(&callbacks))) {
        symbols->module = dwfl_report_elf(symbols->session, path, path, fd, 0, true);
        dwfl_report_end(symbols->session, NULL, NULL);
    }
    if (!symbols->module) {
        close(fd);
        destroy(symbols);
        return NULL;
    }
    index_functions(symbols);
    symbols->key = key;
    symbols->users = 1;
    pthread_mutex_lock(&lock);
    must_put(&open_files, key, symbols);
    pthread_mutex_unlock(&lock);
    return symbols;
}

static struct symbols *share(uint64_t key)
{
    pthread_mutex_lock(&lock);
    struct symbols *symbols = map_get(&open_files, key);
    if (symbols)
        symbols->users++;
    pthread_mutex_unlock(&lock);
    return symbols;
}

struct symbols *symbols_open(const char *path, int given, const char *build_id)
{
    AUTO_CLOSE int fd = given;
    struct stat status;
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
        return NULL;
    uint64_t key = elf_file_key(&status);
    struct symbols *symbols = share(key);
    if (!symbols)
        symbols = read_file(path, take_fd(&fd), key);
    if (symbols && !has_build_id(symbols->module, build_id))
        symbols_close(TAKE(symbols));
    return symbols;
}

void symbols_close(struct symbols *symbols)
{
    if (!symbols)
        return;
    pthread_mutex_lock(&lock);
    bool was_last = --symbols->users == 0;
    if (was_last)
        map_remove(&open_files, symbols->key);
    pthread_mutex_unlock(&lock);
    if (was_last)
        destroy(symbols);
}

/* Narrows `function` to the innermost one beneath `parent` that holds the address. Namespaces,
 * modules and Fortran's hosts of contained procedures have no range that would lead the way. */
static bool find_function(Dwarf_Die *parent, Dwarf_Addr address, Dwarf_Die *function, int depth)
{
    Dwarf_Die child;
    if (depth == 0 || dwarf_child(parent, &child) != 0)
        return false;
    do {
        int tag = dwarf_tag(&child);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (!is_function && tag != DW_TAG_lexical_block && tag != DW_TAG_namespace &&
            tag != DW_TAG_module)
            continue;
        bool holds = is_function && dwarf_haspc(&child, address) > 0;
        if (holds)
            *function = child;
        if (find_function(&child, address, function, depth - 1) || holds)
            return true;
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

/* The symbol says more than DWARF's plain name (a class, a module), except of inlined code and of
 * Fortran's main program. */
static const char *name_of(Dwarf_Die *function, const char *symbol)
{
    Dwarf_Attribute attribute;
    const char *linkage =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    if (dwarf_tag(function) == DW_TAG_subprogram && symbol && strncmp(symbol, "_Z", 2) == 0)
        return symbol;
    if (linkage && (strncmp(linkage, "_Z", 2) == 0 || strstr(linkage, "_MOD_")))
        return linkage;
    return dwarf_diename(function) ? dwarf_diename(function) : symbol;
}

/* Of the lines that share a function's first instruction, the first is that of its head: for the
 * body of an OpenMP construct, its directive. */
static Dwarf_Line *first_line_at(Dwarf_Die *unit, Dwarf_Addr address, Dwarf_Line *otherwise)
{
    Dwarf_Lines *lines;
    size_t count, low = 0;
    Dwarf_Addr found;
    if (dwarf_getsrclines(unit, &lines, &count) != 0)
        return otherwise;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (dwarf_lineaddr(dwarf_onesrcline(lines, middle), &found) == 0 && found < address)
            low = middle + 1;
        else
            high = middle;
    }
    for (Dwarf_Line *line; (line = dwarf_onesrcline(lines, low)); low++) {
        bool ends_other, is_statement;
        if (dwarf_lineaddr(line, &found) != 0 || found != address)
            break;
        if (dwarf_lineendsequence(line, &ends_other) == 0 && !ends_other &&
            dwarf_linebeginstatement(line, &is_statement) == 0 && is_statement)
            return line;
    }
    return otherwise;
}

static const char *function_name(Dwarf_Die *unit, Dwarf_Addr address, const char *symbol)
{
    Dwarf_Die function;
    return find_function(unit, address, &function, 128) ? name_of(&function, symbol) : symbol;
}

struct place symbols_find_symbol(const struct symbols *symbols, uint64_t address)
{
    struct place place = {0};
    const struct range *function = find_range(&symbols->functions, address);
    if (function) {
        place.function = place.symbol = function->what;
        place.symbol_start = function->start;
    }
    return place;
}

/* All but the function's name in DWARF. *unit is NULL if the address has no line. */
static struct place find_line(struct symbols *symbols, uint64_t address, Dwarf_Die **unit)
{
    struct place place = symbols_find_symbol(symbols, address);
    if (!symbols->has_read_units)
        index_units(symbols);
    address -= symbols->dwarf_bias;
    const struct range *range = find_range(&symbols->units, address);
    Dwarf_Line *line = range ? dwarf_getsrc_die((Dwarf_Die *)range->what, address) : NULL;
    if (line && place.symbol && place.symbol_start == address + symbols->dwarf_bias &&
        strstr(place.symbol, "._omp_fn."))
        line = first_line_at((Dwarf_Die *)range->what, address, line);
    *unit = line && dwarf_lineno(line, &place.line) == 0 ? (Dwarf_Die *)range->what : NULL;
    if (*unit)
        place.file = dwarf_linesrc(line, NULL, NULL);
    return place;
}

struct place symbols_find_line(struct symbols *symbols, uint64_t address)
{
    Dwarf_Die *unit;
    return find_line(symbols, address, &unit);
}

struct place symbols_find(struct symbols *symbols, uint64_t address)
{
    Dwarf_Die *unit;
    struct place place = find_line(symbols, address, &unit);
    if (unit)
        place.function = function_name(unit, address - symbols->dwarf_bias, place.symbol);
    return place;
}

static bool is_library_header(const char *file)
{
    return file && (strstr(file, "/usr/include/") || strstr(file, "/include/c++/"));
}

/* Sets the file and line to where `inlined` was called. */
static bool find_call(Dwarf_Die *unit, Dwarf_Die *inlined, struct place *place)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) != 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return false;
    place->file = dwarf_filesrc(files, file, NULL, NULL);
    place->line = (int)line;
    return place->file;
}

struct place symbols_find_caller(struct symbols *symbols, uint64_t address)
{
    Dwarf_Die *unit, function;
    struct place place = find_line(symbols, address, &unit);
    if (!unit || !find_function(unit, address - symbols->dwarf_bias, &function, 128))
        return place;
    AUTO_FREE Dwarf_Die *scopes = NULL;
    int count = is_library_header(place.file) ? dwarf_getscopes_die(&function, &scopes) : 0;
    for (int i = 1; i < count && is_library_header(place.file); i++) {
        int tag = dwarf_tag(&scopes[i]);
        if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine)
            continue;
        if (!find_call(unit, &function, &place))
            break;
        function = scopes[i];
    }
    place.function = name_of(&function, place.symbol);
    return place;
}

/* A search of DWARF for each of a large program's functions would take minutes. Only Fortran's
 * symbols, with their trailing underscores, say less than it does. */
struct place symbols_find_function(struct symbols *symbols, uint64_t address)
{
    Dwarf_Die *unit;
    struct place place = find_line(symbols, address, &unit);
    size_t length = place.symbol ? strcspn(place.symbol, ".") : 0;
    if (unit && (length == 0 || place.symbol[length - 1] == '_'))
        place.function = function_name(unit, address - symbols->dwarf_bias, place.symbol);
    return place;
}

size_t symbols_count_functions(const struct symbols *symbols)
{
    return symbols->functions.count;
}

uint64_t symbols_function_start(const struct symbols *symbols, size_t index)
{
    return symbols->functions.items[index].start;
}
