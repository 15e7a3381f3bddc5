#include "cli/program.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>

#include "support/cleanup.h"
#include "support/files.h"
#include "support/text.h"

#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

static int fail(const char *name, struct error *error)
{
    error_errno(error, "cannot run %s", name);
    return errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static bool can_run(const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return false;
    errno = S_ISDIR(status.st_mode) ? EISDIR : 0;
    return errno == 0 && access(path, X_OK) == 0;
}

int program_find(char path[PATH_MAX], const char *name, struct error *error)
{
    if (strchr(name, '/')) {
        if (path_format(path, error, "%s", name) < 0)
            return EXIT_CANNOT_RUN;
        return can_run(path) ? 0 : fail(name, error);
    }

    bool denied = false;
    const char *search = getenv("PATH");
    for (const char *at = search ? search : DEFAULT_PATH; name[0]; at++) {
        int length = (int)strcspn(at, ":");
        if (path_format(path, error, "%.*s/%s", length ? length : 1, length ? at : ".", name) ==
            0) {
            if (can_run(path))
                return 0;
            denied |= errno == EACCES && access(path, F_OK) == 0;
        }
        if (!*(at += length))
            break;
    }
    /* mpirun would have looked here too, so users are used to leaving out the "./". */
    if (!denied && name[0] && can_run(name)) {
        error_set(error, "cannot run %s: it is not on PATH; did you mean ./%s?", name, name);
        return EXIT_NOT_FOUND;
    }
    errno = denied ? EACCES : ENOENT;
    return fail(name, error);
}

static bool has_interpreter(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_INTERP)
            return true;
    }
    return false;
}

/* The loader itself can be run as a program, and has a name as libraries do. */
static bool has_soname(Elf *elf)
{
    GElf_Shdr header;
    GElf_Dyn entry;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        bool is_dynamic = gelf_getshdr(section, &header) && header.sh_type == SHT_DYNAMIC;
        for (int i = 0; is_dynamic && gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++) {
            if (entry.d_tag == DT_SONAME)
                return true;
        }
    }
    return false;
}

enum preloading program_preloading(const char *path, struct error *why)
{
    struct stat status;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
    enum preloading answer = PRELOAD_WORKS;
    const char *name = text_basename(path);
    if (!elf || elf_kind(elf) != ELF_K_ELF) {
        /* a script */
    } else if (gelf_getclass(elf) != ELFCLASS64) {
        answer = PRELOAD_HARMS;
        error_set(why, "%s is a 32-bit program", name);
    } else if (!has_interpreter(elf) && !has_soname(elf)) {
        answer = PRELOAD_IGNORED;
        error_set(why, "%s is statically linked, so the agent cannot be loaded into it", name);
    } else if (fstat(fd, &status) == 0 &&
               ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                (status.st_mode & S_ISGID && status.st_gid != getgid()))) {
        answer = PRELOAD_IGNORED;
        error_set(why, "%s is set-uid or set-gid, so the agent cannot be loaded into it", name);
    }
    elf_end(elf);
    return answer;
}

int program_run(const char *path, char **argv, struct error *error)
{
    execvp(path, argv); /* which, like a shell, takes a file without "#!" for a script */
    return fail(argv[0], error);
}
