/* systemd, where it started the service. Without it, or without libsystemd, these do nothing. */
#pragma once

#include <uv.h>

/* The listening socket that it passed, or -1. */
int manager_take_socket(void);

/* Says that the service is ready, and feeds the watchdog from then on. */
void manager_start(uv_loop_t *loop);

/* Any other news, as sd_notify(3) takes it. */
void manager_tell(const char *news);

/* In a child: leaves it no way to speak for the service. */
void manager_forget(void);
