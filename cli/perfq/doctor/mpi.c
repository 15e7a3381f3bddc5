/* Whether perfd can wrap the MPI library of a program, or those that the loader finds. MPI is not
 * started: under a launcher, that would make this a rank of somebody's job. */
#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>

#include "cli/perfq/doctor/check.h"
#include "cli/program.h"
#include "support/text.h"
#include "support/texts.h"

#define LONGEST_VERSION 16384 /* more than any MPI_MAX_LIBRARY_VERSION_STRING */
#define REBUILD                                                                          \
    "Build perfd with this library's headers: put it on PKG_CONFIG_PATH, or give meson " \
    "-Dopenmpi_include or -Dmpich_include"

/* By the symbols that the agent goes by. NULL for any other. */
static const char *abi_of(void *library)
{
    return dlsym(library, "ompi_mpi_comm_world") ? "Open MPI"
           : dlsym(library, "MPIR_Dup_fn")       ? "MPICH"
                                                 : NULL;
}

/* The version's first phrase. */
static const char *title_of(void *library)
{
    static char version[LONGEST_VERSION];
    int (*get)(char *, int *) = (__typeof__(get))dlsym(library, "PMPI_Get_library_version");
    int length;
    if (!get || get(version, &length) != 0)
        return "an MPI of unknown version";
    version[strcspn(version, ",\n")] = '\0';
    for (char *tab = version; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return version;
}

/* `trouble` is how bad it is if this library cannot be wrapped. */
static void judge(const struct patient *patient, void *library, const char *path,
                  enum health trouble)
{
    const char *abi = abi_of(library), *title = title_of(library);
    const char *number = strpbrk(title, "0123456789");
    long major = number ? strtol(number, NULL, 10) : 0;
    if (!dlsym(library, "PMPI_Init"))
        verdict(patient, trouble, "Use a build of the library that has one",
                "%s has no profiling interface (PMPI_Init), so its calls are not recorded", path);
    else if (!abi)
        verdict(patient, trouble, "Use Open MPI, or a library with MPICH's ABI",
                "%s (%s) has an ABI that perfd does not know", path, title);
    else if (!strstr(BUILT_ABIS, abi))
        verdict(patient, trouble, REBUILD,
                "%s (%s) has the ABI of %s, and perfd was built only for " BUILT_ABIS, path, title,
                abi);
    else if (strcmp(abi, "Open MPI") == 0 && (major < 3 || major > 5))
        verdict(patient, HEALTH_WARNING, REBUILD,
                "%s (%s) is wrapped only by a perfd that was built with that release", path, title);
    else
        verdict(patient, HEALTH_OK, NULL, "%s (%s) has the ABI of %s, which perfd wraps", path,
                title, abi);
}

/* Judges the MPI that this library is or uses, unless that is in `seen`. */
static void try_library(const struct patient *patient, const char *name, enum health trouble,
                        struct texts *seen)
{
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    void *init = library ? dlsym(library, "MPI_Init") : NULL;
    Dl_info info;
    if (!init || !dladdr(init, &info) || texts_contain(seen, info.dli_fname) ||
        text_starts_with(text_basename(info.dli_fname), "libperfd"))
        return;
    texts_add(seen, "%s", info.dli_fname);
    judge(patient, library, info.dli_fname, trouble);
}

/* A line of ldd is "NAME => PATH (ADDRESS)", "PATH (ADDRESS)" or "NAME => not found". */
static void try_listed(const struct patient *patient, char *line, struct texts *seen)
{
    char *name = line + strspn(line, " \t"), *arrow = strstr(name, " => ");
    char *path = arrow ? arrow + strlen(" => ") : name, *address = strrchr(path, '(');
    if (arrow && !address) {
        *arrow = '\0';
        texts_add(seen, "%s", name);
        verdict(patient, HEALTH_FAULT, "Load the modules that the program was built with",
                "%s needs %s, which is not found", patient->program, name);
    } else if (address && address > path) {
        address[-1] = '\0';
        if (strstr(text_basename(path), "mpi"))
            try_library(patient, path, HEALTH_FAULT, seen);
    }
}

/* Calls of an MPI that is part of the program itself never come by the agent. */
static bool contains_mpi(const char *path)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    GElf_Shdr header;
    GElf_Sym symbol;
    bool found = false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        bool has_symbols = gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB;
        for (int i = 0; has_symbols && gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            found |= name && symbol.st_shndx != SHN_UNDEF && strcmp(name, "PMPI_Init") == 0;
        }
    }
    elf_end(elf);
    return found;
}

static void check_program(const struct patient *patient)
{
    static char listed[1 << 17];
    char path[PATH_MAX];
    struct error why;
    AUTO_TEXTS struct texts seen = {0};
    if (program_find(path, patient->program, &why) != 0) {
        verdict(patient, HEALTH_FAULT, "Name it as you would to perfd-wrap", "%s", why.text);
    } else if (program_preloading(path, &why) != PRELOAD_WORKS) {
        verdict(patient, HEALTH_FAULT,
                "Build it for 64 bits with shared libraries, and run it as yourself", "%s",
                why.text);
    } else if (contains_mpi(path)) {
        verdict(patient, HEALTH_FAULT, "Link it with the shared MPI library",
                "%s has MPI linked into it, so its MPI calls are not recorded", path);
    } else if (!check_command((char *[]){"ldd", "--", path, NULL}, NULL, listed, sizeof listed)) {
        verdict(patient, HEALTH_WARNING, "If it is a script, name the program that it starts",
                "cannot tell which libraries %s uses: %s", path, listed + strspn(listed, "\t"));
    } else {
        for (char *rest = listed, *line; (line = strsep(&rest, "\n"));)
            try_listed(patient, line, &seen);
        if (seen.count == 0)
            verdict(patient, HEALTH_OK, NULL,
                    "%s is linked with no MPI; one that it loads later is still found", path);
    }
}

void check_mpi(const struct patient *patient)
{
    static const char *const usual[] = {
        "libmpi.so",   "libmpi.so.40",   "libmpi.so.20",      "libmpi.so.12",
        "libmpich.so", "libmpich.so.12", "libmpi_cray.so.12", "libmpi_ibm.so.3",
    };
    if (patient->program) {
        check_program(patient);
        return;
    }
    AUTO_TEXTS struct texts seen = {0};
    for (size_t i = 0; i < LENGTH(usual); i++)
        try_library(patient, usual[i], HEALTH_WARNING, &seen);
    if (seen.count == 0)
        verdict(patient, HEALTH_WARNING, "Load your MPI's module, or run: perfq doctor PROGRAM",
                "the loader finds no MPI library; perfd wraps " BUILT_ABIS);
}
