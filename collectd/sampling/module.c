#include "collectd/sampling/module.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/vfs.h>

#include "collectd/daemon.h"
#include "collectd/elf_file.h"
#include "support/cleanup.h"
#include "support/text.h"

#define VDSO "[vdso]"
#define DELETED " (deleted)"

static struct map modules;

static enum module_kind kind_of(const char *path)
{
    static const struct {
        enum module_kind kind;
        const char *starts[32];
    } families[] = {
        {MODULE_RUNTIME, {"libc.so", "libc-2.", "ld-linux", "ld-2.", "libpthread", "libdl.", VDSO}},
        {MODULE_PERFD, {"libperfd"}},
        {MODULE_PAPI, {"libpapi.", "libpfm."}},
        {MODULE_MPI,
         {"libmpi.",     "libmpi_",     "libmpich", "libmpifort", "libmpicxx", "libopen-pal",
          "libopen-rte", "libmca_",     "mca_",     "pmix_mca_",  "libpmix",   "libpmi.",
          "libpmi2.",    "libucp.",     "libuct",   "libucs.",    "libucm.",   "libucc.",
          "libfabric.",  "libibverbs.", "libpsm",   "libhcoll.",  "libcxi."}},
    };
    for (size_t i = 0; i < LENGTH(families); i++) {
        for (const char *const *start = families[i].starts; *start; start++) {
            if (text_starts_with(text_basename(path), *start))
                return families[i].kind;
        }
    }
    return MODULE_USER;
}

/* The kernel gives every process the same one, so ours will do. */
static int open_vdso(void)
{
    const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    AUTO_CLOSE int fd = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;
    if (fd < 0)
        return -1;
    size_t size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
    return write(fd, image, size) == (ssize_t)size ? take_fd(&fd) : -1;
}

/* An overlay may show another inode than the one that it maps. */
static bool is_mapped_file(const char *way, uint64_t inode, bool by_name, struct stat *status)
{
    struct statfs disk;
    return stat(way, status) == 0 && S_ISREG(status->st_mode) &&
           (status->st_ino == inode ||
            (by_name && statfs(way, &disk) == 0 && disk.f_type == OVERLAYFS_SUPER_MAGIC));
}

/* The process may have mounts of its own, and the file may be deleted. The way through map_files
 * needs privilege, and only the last outlasts the process. NULL if none leads there. */
static char *find_file(pid_t pid, const struct mapped *mapped, struct stat *status)
{
    char *ways[] = {
        must_format("/proc/%d/root%s", pid, mapped->path),
        must_format("/proc/%d/exe", pid),
        must_format("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapped->start, mapped->end),
        must_strdup(mapped->path),
    };
    char *found = NULL;
    for (size_t i = 0; i < LENGTH(ways); i++) {
        if (!found && is_mapped_file(ways[i], mapped->inode, i == 0, status))
            found = ways[i];
        else
            free(ways[i]);
    }
    return found;
}

static char *without_remark(const char *path)
{
    size_t length = strlen(path), remark = strlen(DELETED);
    bool is_deleted = length > remark && strcmp(path + length - remark, DELETED) == 0;
    return must_format("%.*s", (int)(is_deleted ? length - remark : length), path);
}

struct module *module_open(pid_t pid, const struct mapped *mapped)
{
    bool is_vdso = strcmp(mapped->path, VDSO) == 0;
    if (!is_vdso && (mapped->path[0] != '/' || !mapped->inode))
        return NULL;
    struct stat status;
    AUTO_FREE char *way = is_vdso ? NULL : find_file(pid, mapped, &status);
    uint64_t key = way ? elf_file_key(&status) : hash_text(mapped->inode, mapped->path);
    struct module *module = map_get(&modules, key);
    if (!module) {
        module = must_put(&modules, key, must_calloc(1, sizeof *module));
        module->key = key;
        module->path = without_remark(mapped->path);
        module->kind = kind_of(module->path);
        module->fd = way       ? open(way, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                     : is_vdso ? open_vdso()
                               : -1;
        if (module->fd >= 0 && !daemon_can_spare(module->fd))
            cleanup_close(&module->fd);
        if (module->fd >= 0)
            fstat(module->fd, &module->status);
    }
    module->users++;
    return module;
}

void module_release(struct module *module)
{
    if (--module->users > 0)
        return;
    map_remove(&modules, module->key);
    if (module->names)
        module->forget_names(module->names);
    cfi_destroy(module->cfi);
    elf_end(module->elf);
    cleanup_close(&module->fd);
    free(module->segments.items);
    free(module->path);
    free(module);
}

bool module_is_intact(const struct module *module)
{
    struct stat now;
    return module->fd >= 0 && fstat(module->fd, &now) == 0 &&
           elf_file_key(&now) == elf_file_key(&module->status);
}

/* Mapped, since samples need a few pages of a large library's megabytes of rules. */
static void read_file(struct module *module)
{
    module->is_read = true;
    elf_file_guard();
    elf_version(EV_CURRENT);
    if (module->fd < 0 || !(module->elf = elf_begin(module->fd, ELF_C_READ_MMAP, NULL)))
        return;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(module->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD)
            *array_push(&module->segments) =
                (struct module_segment){segment.p_offset, segment.p_filesz, segment.p_vaddr};
    }
    const unsigned char *id;
    ssize_t length = dwelf_elf_gnu_build_id(module->elf, (const void **)&id);
    for (ssize_t i = 0; i < length && 2 * i + 2 < (ssize_t)sizeof module->build_id; i++)
        snprintf(module->build_id + 2 * i, 3, "%02x", id[i]);
    module->cfi = cfi_create(module->elf);
}

uint64_t module_address(struct module *module, uint64_t offset)
{
    if (!module->is_read)
        read_file(module);
    for (size_t i = 0; i < module->segments.count; i++) {
        const struct module_segment *segment = &module->segments.items[i];
        if (offset - segment->offset < segment->size)
            return segment->address + (offset - segment->offset);
    }
    return offset;
}
