/* Keys for CURVE, which is ZeroMQ's encryption. They are kept in the certificate files that czmq
 * and pyzmq both read. */
#ifndef COVEY_SIM_CLI_SERVE_CURVE_KEYS_H
#define COVEY_SIM_CLI_SERVE_CURVE_KEYS_H

#include "sim/cli/common/process.h"

#define KEY_SIZE 32

exit_status load_secret_key(const char *path, uint8_t key[KEY_SIZE]);
/* Returns whether some NAME.key in the folder holds this public key. If `key` is NULL, any key will
 * do. */
bool is_client_key_listed(const char *folder, const uint8_t *key);

#endif
