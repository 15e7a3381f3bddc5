/* Private mode: a collector that a rank started, and that leaves when its clients are gone. */
#pragma once

/* Serves `listener`, which is bound to `socket_path` in the runtime directory. `service_socket` is
 * NULL unless the site service has started us. */
int private_serve(int listener, const char *socket_path, const char *service_socket);
