/* `covey keygen`, and the reading of what it makes. */
#include "sim/command/serve/keys.h"

#include "sim/command/commands.h"

#define KEY_SIZE 32
#define KEY_TEXT_SIZE 41

static exit_status need_curve(void)
{
    return zmq_has("curve")
               ? STATUS_DONE
               : complain(STATUS_FAILED, "this system's libzmq was built without CURVE");
}

/* A key that the file lacks is zeros, which anyone could guess. */
static bool has_matching_secret(zcert_t *key)
{
    static const unsigned char none[KEY_SIZE];
    char derived[KEY_TEXT_SIZE];
    return memcmp(zcert_secret_key(key), none, sizeof none) != 0 &&
           zmq_curve_public(derived, zcert_secret_txt(key)) == 0 &&
           strcmp(derived, zcert_public_txt(key)) == 0;
}

exit_status load_secret_key(const char *path, zcert_t **key)
{
    if (need_curve() != STATUS_DONE)
        return STATUS_FAILED;
    if (access(path, R_OK) != 0)
        return complain(STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    *key = zcert_load(path);
    if (!*key || !has_matching_secret(*key))
        return complain(STATUS_BAD_INPUT,
                        "%s holds no secret key; --key takes the NAME.key_secret that "
                        "'covey keygen NAME' makes",
                        path);
    return STATUS_DONE;
}

static bool holds_a_key(const char *folder)
{
    DIR *listing = opendir(folder);
    bool found = false;
    for (struct dirent *entry; listing && !found && (entry = readdir(listing));) {
        const char *ending = strrchr(entry->d_name, '.');
        char path[2 * PATH_MAX];
        (void)snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
        zcert_t *key = ending && strcmp(ending, ".key") == 0 ? zcert_load(path) : NULL;
        found = key;
        zcert_destroy(&key);
    }
    if (listing)
        closedir(listing);
    return found;
}

exit_status find_client_keys(const char *folder, char **path)
{
    /* The full path also keeps czmq from taking a folder called * to mean everybody. */
    *path = realpath(folder, NULL);
    if (!*path || !holds_a_key(*path))
        return complain(STATUS_BAD_INPUT,
                        "--clients must be a folder with a NAME.key for each client, and %s is not",
                        folder);
    return STATUS_DONE;
}

/* Never replaces a file, and a secret one is private from the moment that it exists. */
static exit_status save(const char *path, const char *public_key, const char *secret_key)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, secret_key ? 0600 : 0666);
    if (file < 0)
        return complain(errno == EEXIST ? STATUS_BAD_INPUT : STATUS_FAILED, "cannot create %s: %s",
                        path, strerror(errno));
    bool is_written = dprintf(file, "# A %s CURVE key.\ncurve\n    public-key = \"%s\"\n",
                              secret_key ? "secret" : "public", public_key) > 0 &&
                      (!secret_key || dprintf(file, "    secret-key = \"%s\"\n", secret_key) > 0);
    if (close(file) == 0 && is_written)
        return STATUS_DONE;
    exit_status status = complain(STATUS_FAILED, "cannot write %s: %s", path, strerror(errno));
    (void)unlink(path);
    return status;
}

exit_status perform_keygen(const request *request)
{
    if (!request->key)
        return complain(STATUS_BAD_INPUT, "keygen needs a name, as in 'covey keygen server'");
    char public_key[KEY_TEXT_SIZE], secret_key[KEY_TEXT_SIZE];
    if (need_curve() != STATUS_DONE || zmq_curve_keypair(public_key, secret_key) != 0)
        return STATUS_FAILED;
    char public_path[2 * PATH_MAX], secret_path[2 * PATH_MAX];
    (void)snprintf(public_path, sizeof public_path, "%s.key", request->key);
    (void)snprintf(secret_path, sizeof secret_path, "%s.key_secret", request->key);
    exit_status status = save(secret_path, public_key, secret_key);
    if (status != STATUS_DONE)
        return status;
    status = save(public_path, public_key, NULL);
    if (status != STATUS_DONE)
        (void)unlink(secret_path);
    else if (!request->quiet)
        printf("public  %s\nsecret  %s\n", public_path, secret_path);
    return status;
}
