/* What the kernel knows of a process. Nothing here allocates. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Name this boot of this kernel; and with it the host, of which a kernel may have several. */
uint64_t proc_boot_id(void);
uint64_t proc_host_id(void);

/* Names a process on any machine, and is the same after exec. */
uint64_t proc_token(pid_t pid);

/* 0 if unknown. */
pid_t proc_parent(pid_t pid);

/* Copies the value that a variable had when the process began; false if it had none. */
bool proc_variable(pid_t pid, const char *name, char *value, size_t size);

/* The real user id; -1 if unknown. */
uid_t proc_user(pid_t pid);

/* False once the process has ended, even if nobody has waited for it yet. */
bool proc_alive(pid_t pid);

/* Whether it is alive, and still the one that had this token. */
bool proc_is(pid_t pid, uint64_t token);

/* The peak of resident memory since the last exec; 0 if unknown. */
uint64_t proc_max_rss_bytes(pid_t pid);

/* A descriptor that polls as readable when the process ends; -1 before Linux 5.3. */
int proc_open_pidfd(pid_t pid);
