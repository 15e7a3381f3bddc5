/* What the kernel knows of a process. Nothing here allocates. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Name this boot of this kernel; and with it the host, of which a kernel may have several.
 * These and proc_token give 0 while the caller is out of descriptors. */
uint64_t proc_boot_id(void);
uint64_t proc_host_id(void);

/* Names a process on any machine, and is the same after exec. */
uint64_t proc_token(pid_t pid);

/* For two tokens of one pid. One that could not be read agrees with any. */
bool proc_tokens_agree(uint64_t a, uint64_t b);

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

/* Resident memory, its peak since the last exec, and the libraries' code; 0 if unknown. */
struct proc_memory {
    uint64_t rss_bytes, max_rss_bytes, library_bytes;
};
struct proc_memory proc_memory(pid_t pid);

/* The CPU time of all its threads, those that have ended too. False if it is gone. */
bool proc_cpu_ns(pid_t pid, uint64_t *ns);

/* The same for page faults; 0 if it is gone. */
uint64_t proc_page_faults(pid_t pid);

/* Of all its threads, ended ones included, to a clock tick. False if that is unknown. */
bool proc_cpu_times(pid_t pid, double *user_s, double *kernel_s);

/* A descriptor that polls as readable when the process ends; -1 before Linux 5.3. */
int proc_open_pidfd(pid_t pid);
