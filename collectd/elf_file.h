/* Programs and libraries are read through mappings, and anyone may change them at any time. */
#pragma once

#include <stdint.h>
#include <sys/stat.h>

/* From now on, what has been cut from a mapped file reads as zeros, and does not kill us. */
void elf_file_guard(void);

/* Tells a file from all others, and from what it was before it was written to. */
uint64_t elf_file_key(const struct stat *status);
