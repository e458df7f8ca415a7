#!/usr/bin/env bash
# Usage: ci/package/deb.sh STAGE VERSION OUTPUT_FOLDER
# Packs the installation under STAGE/debian/hotgate, where dpkg's tools expect it, as a .deb.
set -euo pipefail
umask 022
here=$(realpath "$(dirname "$0")")
version=$2
output=$(realpath "$3")
cd "$1"
root=debian/hotgate

strip --strip-unneeded --remove-section=.comment $root/usr/bin/hotgate
gzip -9n $root/usr/share/man/man1/hotgate.1
# Debian's zsh does not search /usr/share/zsh/site-functions.
mv $root/usr/share/zsh/{site-functions,vendor-completions}
install -D -m 644 "$here/copyright" $root/usr/share/doc/hotgate/copyright

mkdir $root/DEBIAN
touch debian/control
depends=$(dpkg-shlibdeps -O $root/usr/bin/hotgate)
cat >$root/DEBIAN/control <<CONTROL
Package: hotgate
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-hotgate} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk $root/usr | cut -f 1)
Depends: ${depends#shlibs:Depends=}
Recommends: git
Suggests: valgrind, libc6-dbg
Section: devel
Priority: optional
Description: performance regression gate that names the function
 hotgate fails a build when a function gets more expensive, and says which
 function, by how much and through which callers. It needs no change to the
 measured code, no service and no hardware counters.
CONTROL
(cd $root && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build $root "$output"
