#!/usr/bin/env bash
# Usage: ci/install-deps.sh [--check] GROUP...      (groups: build test lint package accuracy bench fuzz)
# Installs the Debian or Ubuntu packages that the groups need and this machine lacks.
# --check only names them.
set -euo pipefail

# Group, package, and how to tell that it is there, even if it did not come from apt. A test that
# needs a package of the group "test?" is skipped without it.
PACKAGES="
build     gcc                      command ${CC:-cc}
build     make                     command make
build     libc6-dev                header  stdio.h
build     pkg-config               command pkg-config
build     libglib2.0-dev           library glib-2.0
build     libdw-dev                library libdw
build     libelf-dev               library libelf
build     libjansson-dev           library jansson
build     libgsl-dev               library gsl
build     zlib1g-dev               library zlib
build     libzstd-dev              library libzstd
build     liblzma-dev              library liblzma
build     libisal-dev              library libisal
build     libxxhash-dev            library libxxhash
build     libprotobuf-c-dev        library libprotobuf-c
build     protobuf-c-compiler      command protoc-c
build     libiberty-dev            header  libiberty/demangle.h
test      libcmocka-dev            library cmocka
test      jq                       command jq
test      git                      command git
test      g++                      command g++
test      python3                  command python3
test      binutils                 command objcopy
test      xz-utils                 command xz
test?     zstd                     command zstd
test?     clang                    command clang
test?     lld                      command ld.lld
test?     python3-jsonschema       python  jsonschema
test?     python3-yaml             python  yaml
test?     valgrind                 command valgrind
test?     gcc-aarch64-linux-gnu    command aarch64-linux-gnu-gcc
test?     libc6-dev-arm64-cross    arm64   stdio.h
test?     qemu-user                command qemu-aarch64
test?     chromium                 command chromium
test?     btrfs-progs              command mkfs.btrfs
test?     libbenchmark-dev         library benchmark
test?     rustc                    command rustc
test?     golang-go                command go
test?     nodejs                   command node
test?     dpkg-dev                 command dpkg-shlibdeps
test?     strace                   command strace
test?     linux-perf               command perf
lint      libcmocka-dev            library cmocka
lint      clang-format             command clang-format
lint      clang-tidy               command clang-tidy
lint      shellcheck               command shellcheck
lint      black                    command black
lint      mypy                     command mypy
package   dpkg-dev                 command dpkg-shlibdeps
accuracy  python3                  command python3
accuracy  hyperfine                command hyperfine
accuracy  linux-perf               command perf
bench     python3                  command python3
bench     hyperfine                command hyperfine
bench     linux-perf               command perf
bench     valgrind                 command valgrind
bench     xz-utils                 command xz
bench     git                      command git
bench     time                     command /usr/bin/time
bench?    librados2-dbg            package librados2-dbg
fuzz      clang                    command clang
fuzz      libclang-rt-dev          runtime fuzzer
fuzz      lld                      command ld.lld
fuzz      g++                      command g++
fuzz      binutils                 command objcopy
fuzz      xz-utils                 command xz
fuzz?     linux-perf               command perf
"
PATH=$PATH:/usr/sbin:/sbin

# shellcheck disable=SC2086,SC2016 # CC and CPPFLAGS hold several words; ${Status} is dpkg's
present() {
    case $1 in
    command) command -v "${2%% *}" ;;
    library) pkg-config --exists "$2" ;;
    header) echo "#include <$2>" | ${CC:-cc} ${CPPFLAGS:-} -E - ;;
    arm64) echo "#include <$2>" | aarch64-linux-gnu-gcc -E - ;;
    runtime) compgen -G "$(clang --print-runtime-dir)/libclang_rt.$2*" ;;
    package) dpkg-query -W -f '${Status}' "$2" | grep -q 'ok installed' ;;
    python) python3 -c "import $2" || /usr/bin/python3 -c "import $2" ;;
    esac >/dev/null 2>&1
}

# Prints this distribution's name for a package, or nothing where apt has none.
local_name() {
    if grep -qs '^ID.*ubuntu' /etc/os-release; then
        case $1 in
        chromium) return ;; # a snap
        linux-perf) set -- linux-tools-generic ;;
        esac
    fi
    echo "$1"
}

# missing GROUP...: the packages that the groups lack, on one line.
missing() {
    local group package kind subject
    while read -r group package kind subject; do
        if [[ -n $group && " $* " == *" $group "* ]] && ! present "$kind" "$subject"; then
            local_name "$package"
        fi
    done <<<"$PACKAGES" | sort -u | paste -s -d ' '
}

apt_get() {
    local as_root=()
    [ "$(id -u)" -eq 0 ] || as_root=(sudo)
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt-get: install its equivalents of those packages." >&2
        return 1
    fi
    if [ "$(id -u)" -ne 0 ] && ! command -v sudo >/dev/null; then
        echo "There is no sudo here. As root, run: apt-get install $*" >&2
        return 1
    fi
    # One broken source fails the update, though the others may well have the packages.
    apt_get update || true
    apt_get install -y --no-install-recommends "$@"
}

check_only=false
if [ "${1:-}" = --check ]; then
    check_only=true
    shift
fi
for group in "${@:-}"; do
    case $group in
    build | test | lint | package | accuracy | bench | fuzz) ;;
    *)
        echo "Usage: $0 [--check] {build|test|lint|package|accuracy|bench|fuzz}..." >&2
        exit 2
        ;;
    esac
done

read -r -a required <<<"$(missing "$@")"
if [ ${#required[@]} -gt 0 ]; then
    echo "Missing packages: ${required[*]}" >&2
    if $check_only; then
        echo "On Debian or Ubuntu, this installs them: $0 $*" >&2
        exit 1
    fi
    install_packages "${required[@]}"
fi

read -r -a optional <<<"$(missing "${@/%/?}")"
if [ ${#optional[@]} -gt 0 ]; then
    echo "Missing packages that some tests need: ${optional[*]}" >&2
    $check_only || install_packages "${optional[@]}" || echo "Those tests will be skipped." >&2
fi
