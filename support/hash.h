/* A 64-bit hash for names and keys. Its values end up in file names: never change it. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define HASH_START UINT64_C(0xcbf29ce484222325)

/* FNV-1a. Chain calls to hash several things. */
static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* NULL hashes like "". The terminator counts, so ("ab", "c") differs from ("a", "bc"). */
static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    return text ? hash_bytes(hash, text, strlen(text) + 1) : hash_bytes(hash, "", 1);
}

static inline uint64_t hash_number(uint64_t hash, uint64_t number)
{
    return hash_bytes(hash, &number, sizeof number);
}

/* One multiplication, for tables in memory. Every bit of `key` reaches the result's top bits. */
static inline uint64_t hash_spread(uint64_t key)
{
    return key * UINT64_C(0x9e3779b97f4a7c15);
}

/* The same for a key's low half, with a constant that fits into the instruction. */
static inline uint32_t hash_spread32(uint64_t key)
{
    return (uint32_t)key * UINT32_C(0x9e3779b1);
}
