#include "agent/core/object.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/core/memory.h"
#include "agent/core/tables.h"
#include "proto/sieve.h"

#define OWN_FILE "/proc/self/exe"

static char program_path[PATH_MAX];

/* The list only grows, at the head, so readers need no lock. */
static struct registered {
    uint32_t id;
    uintptr_t address; /* any within the object; 0 while it is not loaded */
    struct registered *next;
} * all;

struct search {
    uintptr_t address;
    struct object *object;
};

static bool note_is(const ElfW(Nhdr) * note, const char *name, uint32_t type)
{
    return note->n_type == type && note->n_namesz == strlen(name) + 1 &&
           memcmp(note + 1, name, note->n_namesz) == 0;
}

static void read_notes(const char *notes, size_t size, size_t align, struct object *object)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
        size_t content = roundup(at + sizeof *note + note->n_namesz, align);
        at = roundup(content + note->n_descsz, align);
        if (at <= size && note_is(note, SIEVE_NOTE_NAME, SIEVE_NOTE_TYPE))
            object->selection = notes + content;
        if (at > size || !note_is(note, "GNU", NT_GNU_BUILD_ID))
            continue;
        for (size_t i = 0; i < note->n_descsz && 2 * i + 2 < sizeof object->build_id; i++)
            snprintf(object->build_id + 2 * i, 3, "%02x", (unsigned char)notes[content + i]);
    }
}

static bool holds(const struct dl_phdr_info *info, uintptr_t address)
{
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - (info->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
            return true;
    }
    return false;
}

static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    const struct search *search = data;
    if (!holds(info, search->address))
        return 0;
    *search->object = (struct object){
        .name = info->dlpi_name, .base = info->dlpi_addr, .address = search->address};
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE)
            read_notes((const char *)(info->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                       segment->p_align == 8 ? 8 : 4, search->object);
    }
    return 1;
}

bool object_find(uintptr_t address, struct object *object)
{
    return dl_iterate_phdr(visit, &(struct search){address, object});
}

/* The loader lists the program first. Its read-only segments come ahead of the others. */
static int note_constant_range(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    uintptr_t *range = data;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_flags & PF_W)
            break;
        range[0] = MIN(range[0], info->dlpi_addr + segment->p_vaddr);
        range[1] = info->dlpi_addr + segment->p_vaddr + segment->p_memsz;
    }
    return 1;
}

bool object_is_constant(uintptr_t address)
{
    static uintptr_t start, end;
    if (!load_acquire(&start)) {
        uintptr_t range[] = {UINTPTR_MAX, 0};
        dl_iterate_phdr(note_constant_range, range);
        store_relaxed(&end, range[1]);
        store_release(&start, range[0]);
    }
    return address >= load_relaxed(&start) && address < load_relaxed(&end);
}

static const char *path_of(const struct object *object)
{
    static char resolved[PATH_MAX]; /* under the tables' lock; a thread's stack may be small */
    if (object->name[0] == '/')
        return object->name;
    if (object->name[0])
        return realpath(object->name, resolved) ? resolved : object->name;
    if (!program_path[0] && readlink(OWN_FILE, program_path, sizeof program_path - 1) < 0)
        return "(program)";
    return program_path;
}

uint32_t object_register(const struct object *object)
{
    const char *path = path_of(object);
    for (struct registered *known = all; known; known = known->next) {
        const struct arena_object *row = tables_row(ARENA_OBJECTS, known->id);
        if (strcmp(tables_text(row->build_id), object->build_id) == 0 &&
            strcmp(tables_text(row->path), path) == 0) {
            store_relaxed(&known->address, object->address);
            return known->id;
        }
    }
    uint32_t id;
    struct registered *added;
    struct arena_object *row = tables_next(ARENA_OBJECTS, 0, &id);
    if (!row || !(row->path = tables_add_text(path)) ||
        !(row->build_id = tables_add_text(object->build_id)) ||
        !(added = memory_take(sizeof *added)))
        return 0;
    tables_publish(ARENA_OBJECTS);
    *added = (struct registered){id, object->address, all};
    store_release(&all, added);
    return id;
}

uint32_t object_next_unloaded(void)
{
    struct object object;
    for (struct registered *known = load_acquire(&all); known; known = known->next) {
        uintptr_t address = load_relaxed(&known->address);
        if (address && !object_find(address, &object)) {
            store_relaxed(&known->address, 0);
            return known->id;
        }
    }
    return 0;
}

bool object_any_registered(void)
{
    return load_relaxed(&all);
}

void object_forget_all(void)
{
    all = NULL;
}

int object_open(const char *path)
{
    /* The program itself can be read even after it has been deleted or rebuilt. */
    const char *file = strcmp(path, program_path) == 0 ? OWN_FILE : path;
    return (int)syscall(SYS_openat, AT_FDCWD, file, O_RDONLY | O_CLOEXEC);
}

void object_close(int fd)
{
    syscall(SYS_close, fd);
}
