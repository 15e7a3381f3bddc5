/* A descriptor of ours inside a program that may close it and use its number for something else. */
#pragma once

#include <sys/syscall.h>
#include <sys/types.h>

#ifndef SYS_close_range
#define SYS_close_range 436 /* on all architectures that perfd runs on */
#endif

/* All zeros holds nothing. */
struct held_fd {
    int fd;
    dev_t device;
    ino_t inode;
};

/* Takes over `fd`, and moves it to a high number so that the program gets the numbers that it
 * would have got without us. */
void held_fd_take(struct held_fd *held, int fd);

/* The descriptor, or -1 if it is no longer ours. Ask before each use. */
int held_fd_get(struct held_fd *held);

void held_fd_close(struct held_fd *held);

/* Gives the calling thread a table of descriptors of its own, with only these in it. What it
 * opens from then on neither takes a number from the program nor can be closed by it. Before
 * Linux 5.9 the table stays shared. */
void held_fd_isolate(struct held_fd *kept, size_t count);
