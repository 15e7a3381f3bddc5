#include "client-lib/launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "support/files.h"
#include "support/hash.h"
#include "support/proc.h"
#include "support/text.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static uint64_t hash_variables(uint64_t hash, const char *const *names)
{
    for (; *names; names++)
        hash = hash_text(hash, getenv(*names));
    return hash;
}

/* The first of these variables that holds a number; -1 if none does. */
static long first_number(const char *const *names)
{
    long number = -1;
    while (*names && !text_to_long(getenv(*names), 0, INT32_MAX, &number))
        names++;
    return number;
}

/* The random key is Open MPI's own; a spawned world shares it, but not the namespace. */
static bool open_mpi_key(uint64_t *key)
{
    *key = hash_variables(*key, NAMES("OMPI_MCA_orte_precondition_transports", "PMIX_NAMESPACE"));
    return getenv("OMPI_COMM_WORLD_RANK");
}

/* Finds a value on the command line of a process, whose words end in NULs. */
static const char *option_value(const char *words, ssize_t length, const char *option)
{
    for (const char *word = words; word < words + length; word += strlen(word) + 1) {
        if (strcmp(word, option) == 0 && word + strlen(word) + 1 < words + length)
            return word + strlen(word) + 1;
    }
    return NULL;
}

struct proxy {
    pid_t pid;
    const char *port, *group; /* in `words` */
    char words[2048];
};

/* Hydra starts a node's ranks from a proxy, which knows mpiexec's port. */
static bool find_hydra_proxy(struct proxy *proxy)
{
    if (!getenv("MPI_LOCALNRANKS"))
        return false;
    for (proxy->pid = getppid(); proxy->pid > 0; proxy->pid = proc_parent(proxy->pid)) {
        char path[64];
        snprintf(path, sizeof path, "/proc/%d/cmdline", proxy->pid);
        ssize_t length = read_small_file(path, proxy->words, sizeof proxy->words);
        proxy->group = option_value(proxy->words, length, "--pgid");
        if ((proxy->port = option_value(proxy->words, length, "--control-port")))
            return true;
    }
    return false;
}

/* Hydra's variables are the same in every launch. */
static bool hydra_key(uint64_t *key)
{
    struct proxy proxy;
    if (!find_hydra_proxy(&proxy))
        return false;
    *key = hash_text(hash_text(*key, proxy.port), proxy.group);
    *key = hash_variables(*key, NAMES("SLURM_JOB_ID", "SLURM_RESTART_COUNT"));
    /* Ports come round again. Where one proxy has all ranks, it tells launches apart. */
    if (first_number(NAMES("MPI_LOCALNRANKS")) == first_number(NAMES("PMI_SIZE")))
        *key = hash_number(*key, proc_token(proxy.pid));
    return true;
}

/* Job ids come round again, and steps start again after a requeue; srun's port differs then. */
static bool slurm_key(uint64_t *key)
{
    *key = hash_variables(
        *key, NAMES("SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"));
    if (!getenv("SLURM_HET_SIZE")) /* it has a port for each part of a heterogeneous job */
        *key = hash_variables(*key, NAMES("SLURM_SRUN_COMM_PORT"));
    return getenv("SLURM_STEP_ID");
}

static bool process_manager_key(uint64_t *key)
{
    *key = hash_variables(*key, NAMES("PMIX_NAMESPACE", "PMI_JOBID"));
    return getenv("PMIX_NAMESPACE") || getenv("PMI_JOBID");
}

/* Innermost first: under mpirun in an allocation, Slurm's variables describe mpirun's helpers. */
static const struct launcher {
    bool (*key)(uint64_t *key); /* false if this launcher did not start us */
    const char *const *rank, *const *size, *const *local_rank;
} launchers[] = {
    {open_mpi_key, NAMES("OMPI_COMM_WORLD_RANK"), NAMES("OMPI_COMM_WORLD_SIZE"),
     NAMES("OMPI_COMM_WORLD_LOCAL_RANK")},
    {hydra_key, NAMES("PMI_RANK", "PMI_ID"), NAMES("PMI_SIZE"), NAMES("MPI_LOCALRANKID")},
    {slurm_key, NAMES("SLURM_PROCID"), NAMES("SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"),
     NAMES("SLURM_LOCALID")},
    {process_manager_key, NAMES("PMIX_RANK", "PMI_RANK"), NAMES("PMI_SIZE"),
     NAMES("PMI_LOCAL_RANK", "PMIX_RANK", "PMI_RANK")},
};

struct launch launch_read(void)
{
    for (size_t i = 0; i < LENGTH(launchers); i++) {
        uint64_t key = HASH_START;
        long rank = first_number(launchers[i].rank);
        if (rank < 0 || !launchers[i].key(&key))
            continue;
        long size = first_number(launchers[i].size);
        return (struct launch){
            .launched = true,
            .key = key,
            .rank = (uint32_t)rank,
            .size = (uint32_t)(size > rank ? size : rank + 1),
            .first_on_node = first_number(launchers[i].local_rank) <= 0,
        };
    }
    return (struct launch){.key = proc_token(getpid()), .size = 1, .first_on_node = true};
}

const char *launch_batch_job(void)
{
    static const char *const names[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        if (text_from_environment(names[i]))
            return getenv(names[i]);
    }
    return NULL;
}

void launch_name_job(uint64_t key, char job[PROTOCOL_NAME_LIMIT + 1])
{
    /* No vowels, so no words; and a letter first, so that nothing takes it for a number. */
    static const char symbols[] = "bcdfghjkmnpqrstvwxz23456789";
    const uint64_t letters = 19, all = sizeof symbols - 1;
    const int length = 8;
    key = hash_spread(key) >> 8;
    for (int i = 0; i < length; i++) {
        uint64_t choices = i == 0 ? letters : all;
        job[i] = symbols[key % choices];
        key /= choices;
    }
    job[length] = '\0';
}

bool launch_hidden_variable(const char *name, char *value, size_t size)
{
    struct proxy proxy;
    return getenv(name) && find_hydra_proxy(&proxy) && proc_variable(proxy.pid, name, value, size);
}

void launch_node(char node[PROTOCOL_NAME_LIMIT + 1])
{
    struct utsname host = {0};
    const char *name = text_from_environment("PERFD_NODE");
    if (!name && launch_hidden_variable("SLURMD_NODENAME", node, PROTOCOL_NAME_LIMIT + 1))
        return;
    if (!name)
        name = text_from_environment("SLURMD_NODENAME");
    if (!name) {
        uname(&host);
        name = host.nodename[0] ? host.nodename : "localhost";
    }
    snprintf(node, PROTOCOL_NAME_LIMIT + 1, "%s", name);
}

uint64_t launch_node_id(void)
{
    char node[PROTOCOL_NAME_LIMIT + 1];
    launch_node(node);
    return hash_text(proc_host_id(), node);
}

uint64_t launch_job_scope(void)
{
    uint64_t scope = hash_text(launch_node_id(), launch_batch_job());
    return hash_variables(scope, NAMES("SLURM_RESTART_COUNT"));
}

uint64_t launch_step_scope(void)
{
    return hash_variables(launch_job_scope(), NAMES("SLURM_STEP_ID"));
}
