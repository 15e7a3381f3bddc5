#include "cli/cc/note.h"

#include <libelf.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "proto/sieve.h"
#include "support/alloc.h"
#include "support/cleanup.h"

/* The linker defines it: this program's own header, which says what machine this is. */
extern const Elf64_Ehdr __ehdr_start;

/* Without the second, the linker would make the program's stack executable. */
#define NOTE_NAME ".note.perfd"
#define STACK_NAME ".note.GNU-stack"
static char names[] = "\0" NOTE_NAME "\0" STACK_NAME "\0.shstrtab";

struct note {
    Elf64_Nhdr header;
    char name[roundup(sizeof SIEVE_NOTE_NAME, 4)];
    char text[];
};

static bool add_section(Elf *elf, Elf64_Shdr like, void *bytes, size_t size)
{
    Elf_Scn *section = elf_newscn(elf);
    Elf64_Shdr *header = elf64_getshdr(section);
    Elf_Data *data = elf_newdata(section);
    if (!header || !data)
        return false;
    *header = like;
    *data = (Elf_Data){bytes, ELF_T_BYTE, EV_CURRENT, size, .d_align = 4};
    return true;
}

static bool write_object(Elf *elf, struct note *note, size_t size)
{
    Elf64_Ehdr *header = elf64_newehdr(elf);
    if (!header)
        return false;
    *header = (Elf64_Ehdr){
        .e_ident[EI_DATA] = __ehdr_start.e_ident[EI_DATA],
        .e_type = ET_REL,
        .e_machine = __ehdr_start.e_machine,
        .e_flags = __ehdr_start.e_flags,
        .e_shstrndx = 3,
    };
    Elf64_Word second = 1 + sizeof NOTE_NAME, third = second + sizeof STACK_NAME;
    return add_section(elf, (Elf64_Shdr){1, SHT_NOTE, .sh_flags = SHF_ALLOC}, note, size) &&
           add_section(elf, (Elf64_Shdr){second, .sh_type = SHT_PROGBITS}, NULL, 0) &&
           add_section(elf, (Elf64_Shdr){third, .sh_type = SHT_STRTAB}, names, sizeof names) &&
           elf_update(elf, ELF_C_WRITE) >= 0;
}

char *note_make_object(const char *text, struct error *error)
{
    size_t text_size = strlen(text) + 1, size = sizeof(struct note) + roundup(text_size, 4);
    AUTO_FREE struct note *note = must_calloc(1, size);
    *note = (struct note){{sizeof SIEVE_NOTE_NAME, text_size, SIEVE_NOTE_TYPE}, SIEVE_NOTE_NAME};
    memcpy(note->text, text, text_size);

    int fd = memfd_create("perfd-selection.o", 0);
    elf_version(EV_CURRENT);
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_WRITE, NULL);
    bool written = elf && write_object(elf, note, size);
    elf_end(elf);
    if (written) /* not /proc/self: a wrapper on the way to the linker may close its copy */
        return must_format("/proc/%d/fd/%d", getpid(), fd);
    error_errno(error, "cannot make an object file of the selection");
    return NULL;
}
