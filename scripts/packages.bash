# shellcheck shell=bash
# Sourced by the other scripts.

# shellcheck disable=SC2034 # they use it
build_packages=(gcc libc6-dev make autoconf automake libtool pkg-config
    libzmq3-dev libczmq-dev libyaml-dev libxxhash-dev libpng-dev libzstd-dev zlib1g-dev
    libjansson-dev check)

# libtool is a shell script that runs for every file, and takes half as long under dash.
[[ ! -x /bin/dash ]] || export CONFIG_SHELL=${CONFIG_SHELL:-/bin/dash}

# need_packages PACKAGE...: installs those Debian packages that are missing, and says which. Where
# it cannot, it lists them and carries on, since they may be there under other names.
need_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        [[ -f ${BUILD_DIR:-build}/Makefile ]] ||
            echo "This needs your system's equivalents of these Debian packages: $*" >&2
        return 0
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Some packages are missing. As root, run: apt-get install ${missing[*]}" >&2
            return 0
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    # Checks that run at once take turns.
    {
        flock 9
        "${as_root[@]}" apt-get update -qq </dev/null >&2 || true
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >/dev/null
    } 9</var/lib/dpkg
}

# Installs the tools in tests/web/package.json, with Node itself if need be. Only checks use them.
need_node_modules() {
    command -v npm >/dev/null || need_packages nodejs npm
    [[ tests/web/node_modules/.package-lock.json -nt tests/web/package-lock.json ]] ||
        npm ci --prefix tests/web --ignore-scripts --no-audit --no-fund --loglevel error >&2
}
