/* MPI-IO's files, as the program sees them: what the library does beneath is not counted. Handles
 * are words, so no ABI is involved. */
#pragma once

#include "agent/groups/io/files.h"
#include "proto/arena.h"

/* A call's file, and what its row had when it began. */
struct mpi_file_call {
    file_id id;
    const struct arena_path *path; /* NULL unless files are wanted */
    uint64_t ticks, bytes;
};

file_id mpi_files_find(uintptr_t handle);

static inline struct mpi_file_call mpi_files_begin(const struct arena_path *path, uintptr_t handle)
{
    if (!perfd_files_wanted)
        return (struct mpi_file_call){0};
    return (struct mpi_file_call){mpi_files_find(handle), path, path->ticks, path->bytes};
}

/* One of these follows when the call is closed and its row has its bytes. A failed open has no
 * handle. `first` is FILE_READS or FILE_WRITES; the first half of a split read is no call yet. */
void mpi_files_open(const struct mpi_file_call *call, const char *name, uintptr_t handle);
void mpi_files_move(const struct mpi_file_call *call, int first, uint64_t calls);
void mpi_files_other(const struct mpi_file_call *call);

/* What a non-blocking read has brought. */
void mpi_files_arrive(file_id file, uint64_t bytes);
