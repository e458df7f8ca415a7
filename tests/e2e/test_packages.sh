#!/usr/bin/env bash
# shellcheck source=tests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"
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

test_deb_holds_a_working_program() {
    command -v dpkg-shlibdeps >/dev/null || skip "dpkg-dev is missing"
    project_make install DESTDIR="$PWD/stage/debian/hotgate" PREFIX=/usr
    expect 0 "$REPOSITORY/ci/package/deb.sh" stage 1.2.3 .
    expect 0 dpkg-deb --field hotgate_1.2.3_*.deb Depends
    says libdw1
    says libgsl
    dpkg-deb --extract hotgate_1.2.3_*.deb root
    project_make build/workloads/extent-alloc{,-regressed}
    cp "$REPOSITORY"/build/workloads/extent-alloc{,-regressed} .
    expect 1 root/usr/bin/hotgate ab ./extent-alloc ./extent-alloc-regressed
    says rb_next
}

test_missing_packages_are_named() {
    expect 0 "$REPOSITORY/ci/install-deps.sh" --check build
    PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$PWD expect 1 "$REPOSITORY/ci/install-deps.sh" --check build
    says libjansson-dev
    never_says libiberty-dev
    expect 2 "$REPOSITORY/ci/install-deps.sh" --check biuld
}

run_tests
