#!/usr/bin/env bash
# shellcheck source=tests/e2e/project.sh
. "$(dirname "$0")/project.sh"
unset MAKEFLAGS MAKELEVEL BUILD CFLAGS

project_make() { expect 0 make -C "$REPOSITORY" "$@"; }

test_install_and_uninstall() {
    local prefix="$PWD/a stage/opt"
    project_make install DESTDIR="$PWD/a stage" PREFIX=/opt
    expect 0 "$prefix/bin/hotgate" --version
    [ -s "$prefix/share/man/man1/hotgate.1" ] || fail "no man page"
    [ -x "$prefix/share/hotgate/ci/hooks/pre-push" ] || fail "the hook is not executable"
    touch "$prefix/share/hotgate/mine"
    project_make uninstall DESTDIR="$PWD/a stage" PREFIX=/opt
    [ "$(find . -type f)" = "./a stage/opt/share/hotgate/mine" ] || fail "left: $(find . -type f)"
}

# does_its_job PROGRAM: gates a project that knows nothing of hotgate's sources.
does_its_job() (
    cd "$(mktemp -d -p .)"
    cp "$SCRATCH/knobs" .
    expect 0 "$1" add app --tolerance total=150%,symbol=200%,floor=30% -- ./knobs
    expect 0 "$1" update --runs 10
    expect 0 "$1" check --runs 10
    turn lookup 100
    expect 1 "$1" check --runs 10 --format json --report report.html
    blames lookup
    grep -q '<script' report.html || fail "the page lacks its script"
)

# One test, because it builds everything anew.
test_installs_from_a_clone_outlive_the_checkout() {
    command -v dpkg-shlibdeps >/dev/null || skip "dpkg-dev is missing"
    [ -e "$REPOSITORY/.git" ] || skip "the sources are no git repository"
    git config --file gitconfig safe.directory '*'
    GIT_CONFIG_GLOBAL=$PWD/gitconfig expect 0 git clone --depth 1 "file://$REPOSITORY" checkout
    expect 0 make -C checkout -j"$(nproc)" CFLAGS=-O0 install PREFIX="$PWD/prefix"
    expect 0 make -C checkout install DESTDIR="$PWD/stage/debian/hotgate" PREFIX=/usr
    expect 0 checkout/ci/package/deb.sh stage 1.2.3 .
    rm -rf checkout stage
    does_its_job "$PWD/prefix/bin/hotgate"

    expect 0 dpkg-deb --field hotgate_1.2.3_*.deb Depends
    says libdw1
    says libgsl
    rm -r prefix
    dpkg-deb --extract hotgate_1.2.3_*.deb root
    does_its_job "$PWD/root/usr/bin/hotgate"
}

test_missing_packages_are_named() {
    expect 0 "$REPOSITORY/ci/install-deps.sh" --check build
    PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$PWD expect 1 "$REPOSITORY/ci/install-deps.sh" --check build
    says libjansson-dev
    never_says libiberty-dev
    expect 2 "$REPOSITORY/ci/install-deps.sh" --check biuld
}

run_tests
