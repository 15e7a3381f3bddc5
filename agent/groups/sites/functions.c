#include "agent/groups/sites/functions.h"

#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static void map_file(struct functions *functions, const char *path)
{
    long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return;
    long size = syscall(SYS_lseek, fd, 0L, SEEK_END);
    long memory = size < (long)sizeof(ElfW(Ehdr))
                      ? -1
                      : syscall(SYS_mmap, NULL, size, PROT_READ, MAP_PRIVATE, fd, 0L);
    syscall(SYS_close, fd);
    if (memory != -1)
        *functions = (struct functions){.file = (const char *)memory, .file_size = (size_t)size};
}

static bool holds(const struct functions *functions, uint64_t offset, uint64_t size)
{
    return offset <= functions->file_size && size <= functions->file_size - offset;
}

static void take_table(struct functions *functions, const ElfW(Shdr) * table,
                       const ElfW(Shdr) * names)
{
    if (!holds(functions, table->sh_offset, table->sh_size) || !names->sh_size ||
        !holds(functions, names->sh_offset, names->sh_size) ||
        functions->file[names->sh_offset + names->sh_size - 1])
        return;
    functions->symbols = functions->file + table->sh_offset;
    functions->count = table->sh_size / sizeof(ElfW(Sym));
    functions->names = functions->file + names->sh_offset;
    functions->names_size = names->sh_size;
}

struct functions functions_open(const char *path)
{
    struct functions functions = {0};
    map_file(&functions, path);
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)functions.file;
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        !holds(&functions, header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr))))
        return functions;
    const ElfW(Shdr) *sections = (const ElfW(Shdr) *)(functions.file + header->e_shoff);
    for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
        if ((table->sh_type == SHT_SYMTAB || (table->sh_type == SHT_DYNSYM && !functions.count)) &&
            table->sh_link < header->e_shnum)
            take_table(&functions, table, &sections[table->sh_link]);
    }
    return functions;
}

void functions_close(struct functions *functions)
{
    if (functions->file)
        syscall(SYS_munmap, functions->file, functions->file_size);
    *functions = (struct functions){0};
}

struct function functions_get(const struct functions *functions, size_t index)
{
    const ElfW(Sym) *symbol = (const ElfW(Sym) *)functions->symbols + index;
    if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF ||
        symbol->st_name >= functions->names_size)
        return (struct function){0};
    return (struct function){functions->names + symbol->st_name, symbol->st_value,
                             symbol->st_value + symbol->st_size};
}
