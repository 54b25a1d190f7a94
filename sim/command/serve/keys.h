/* CURVE keys, in the certificate files that czmq and pyzmq both read. */
#ifndef COVEY_SIM_COMMAND_SERVE_KEYS_H
#define COVEY_SIM_COMMAND_SERVE_KEYS_H

#include <czmq.h>

#include "sim/command/exit.h"

exit_status load_secret_key(const char *path, zcert_t **key);
/* Checks that a folder holds a public key, and gives its full path, to be freed. */
exit_status find_client_keys(const char *folder, char **path);

#endif
