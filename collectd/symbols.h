/* Functions and source lines of one ELF file, through elfutils. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct symbols;

/* The strings live as long as the symbols, and are NULL where the file does not tell. */
struct place {
    const char *function; /* still mangled; the inlined one, if the address is in such */
    const char *file;
    int line;
    const char *symbol; /* the function that the code was compiled into */
    uint64_t symbol_start;
};

/* Takes over `fd`. NULL if it is no ELF file, or has another build id (unless that is empty).
 * All who open one file share its symbols, so one thread opens and asks; any may close. */
struct symbols *symbols_open(const char *path, int fd, const char *build_id);
void symbols_close(struct symbols *symbols);

/* `address` is as the file's own symbols number it. */
struct place symbols_find(struct symbols *symbols, uint64_t address);

/* Its quicker parts: the symbol alone, for which no DWARF is read; and that with the line. */
struct place symbols_find_symbol(const struct symbols *symbols, uint64_t address);
struct place symbols_find_line(struct symbols *symbols, uint64_t address);

/* As symbols_find, but code that was inlined from a system header, such as std::vector's, counts as
 * the line that uses it. */
struct place symbols_find_caller(struct symbols *symbols, uint64_t address);

/* The function that starts at `address`, whatever was inlined there, and its first line. */
struct place symbols_find_function(struct symbols *symbols, uint64_t address);

/* The functions that have a symbol, by ascending address. Aliases repeat an address. */
size_t symbols_count_functions(const struct symbols *symbols);
uint64_t symbols_function_start(const struct symbols *symbols, size_t index);
