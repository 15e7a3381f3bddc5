/* The binaries that call sites lie in. The collector turns (object, address) into a name. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct object {
    const char *name; /* as the loader has it; empty for the program */
    uintptr_t base;
    uintptr_t address; /* the one that it was found by */
    char build_id[129];
    const char *selection; /* the text that perfd-cc has left in it, or NULL */
};

/* False if no loaded object holds the address. It takes the loader's lock: hold none of ours. */
bool object_find(uintptr_t address, struct object *object);

/* True for the read-only parts of the program itself, which, unlike a library's, stay as they are.
 */
bool object_is_constant(uintptr_t address);

/* With the tables' lock held: the object's id, or 0 if there is no room for it. */
uint32_t object_register(const struct object *object);

/* A registered object that is no longer loaded, each once; 0 if there is none. Hold no lock. */
uint32_t object_next_unloaded(void);
bool object_any_registered(void);

/* After fork. */
void object_forget_all(void);

/* A descriptor of the file behind a registered path, for the collector; -1 if it is gone.
 * Both pass by the C library: the flusher's numbers are not the program's, and would mislead a tool
 * that follows descriptors there, as I/O profilers do. */
int object_open(const char *path);
void object_close(int fd);
