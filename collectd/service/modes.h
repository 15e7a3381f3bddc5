/* What `perfd` does for each of its options. Each returns the exit status. */
#pragma once

#include <stdbool.h>

#include "support/config.h"

/* The daemons, in site.c and stand_in.c. `config_file` is absolute. */
int run_site_service(struct config *config, const char *config_file);
int run_keeper(int listener, const char *socket_path);
int run_standby(void);

/* The admin's commands, in check.c, control.c and chores.c. */
int check_config(const struct config *config, const char *config_file);
int show_status(const struct config *config);
int tell_job_event(const struct config *config, const char *config_file, bool ended,
                   bool may_start_service);
int apply_retention(const struct config *config, bool dry_run);
int push_stores(const struct config *config, const char *config_file);

/* Logs what is odd in a configuration that is not faulty. */
void warn_of_oddities(const struct config *config, const char *config_file);
