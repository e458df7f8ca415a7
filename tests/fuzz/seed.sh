#!/usr/bin/env bash
# Usage: tests/fuzz/seed.sh HOTGATE FOLDER
# Fills FOLDER/TARGET/ with the written seeds, and makes the binary ones.
set -euo pipefail

hotgate=$1
out=$2
here=$(dirname "$0")
mkdir -p "$out"/{perf-data,packed,elf,unwinder}
cp -r "$here"/seeds/* "$out"

# As a web page leaves them.
for file in stacks/gdb perf-script/{chains,instructions} perf-report/{callers,children}; do
    tr '\n' ' ' <"$out/$file.txt" >"$out/$file-joined.txt"
done

gzip -dc tests/fixtures/formats/version-1.profile >"$out/packed/native"
cp tests/fixtures/formats/version-1.profile "$out/packed/native.gz"
"$hotgate" show "$out/perf-script/chains.txt" --format pprof | gzip -dc >"$out/packed/pprof"

cp tests/fixtures/baselines/version-1.json "$out/documents/baseline.json"
cp tests/fixtures/results/version-1.json "$out/documents/result.json"
"$hotgate" diff <(echo 'main;f 300') <(printf 'main;f 900\nmain;g 90\n') --format json \
    >"$out/documents/difference.json" || [ $? -eq 1 ]
scaled=$(<"$out/documents/scaled.json")
cat >"$out/documents/growth.json" <<END
{"format": "hotgate-result", "version": 1, "verdict": "regression", "notes": [], "workloads": [{
"name": "w", "verdict": "regression", "status": "judged", "action": "none", "notes": [],
"findings": [{"kind": "regression", "metric": "growth", "symbol": "f", "base": 1, "new": 2,
"growth": {"low": 1.9, "high": 2.1, "size": 40, "projected_half_of_run_at": 90}, "via_places": []}],
"comparison": {"verdict": "regression", "method": "interleaved", "notes": [], "symbols": []},
"measurements": {"base": $scaled, "new": $scaled}}]}
END

link=(-shared -nostdlib -fPIC -fuse-ld=lld -e start '-Wl,-z,max-page-size=16,-z,norelro')
small=$here/programs/small.cc
g++ "${link[@]}" -O2 -g "$small" -o "$out/elf/gcc"
clang "${link[@]}" -O2 -gdwarf-4 --target=aarch64-linux-gnu "$small" -o "$out/elf/aarch64"
clang "${link[@]}" -s "$here/programs/go_table.s" -o "$out/elf/go"
objcopy --compress-debug-sections "$out/elf/gcc" "$out/elf/compressed"
xz -c "$out/elf/go" >"$out/elf/mini.xz"
objcopy --strip-all --add-section .gnu_debugdata="$out/elf/mini.xz" "$out/elf/gcc" "$out/elf/mini"

g++ "${link[@]}" -s -O2 "$small" -o "$out/unwinder/described"
g++ "${link[@]}" -s -O2 -fno-exceptions -fno-asynchronous-unwind-tables "$small" \
    -o "$out/unwinder/bare"
clang "${link[@]}" -s -O2 --target=aarch64-linux-gnu "$small" -o "$out/unwinder/aarch64"
cp "$out/elf/go" "$out/unwinder/go"
printf '\x77\x08\x06\x00\x31\x00\x22\x00\x28\x00' >"$out/unwinder/expression"
# Registers and a stack that lead back into the code: see targets/unwinder.c.
for file in "$out"/unwinder/*; do
    {
        head -c 8 /dev/zero
        printf '\x20\x80\x00\x04\x40\x80\x80\x03%.0s' {1..48}
    } >>"$file"
done

record() {
    perf record -q -N -e cpu-clock:u -F 999 "$@" -- sh -c "for i in \$(seq 3000); do :; done"
}
printf 'PERFILE2\x10\0\0\0\0\0\0\0' >"$out/perf-data/empty"
if ! { record -g -o - >"$out/perf-data/pipe" && record -z -o - >"$out/perf-data/compressed" &&
    record --call-graph dwarf,256 -o "$out/perf-data/file"; }; then
    echo "perf cannot record here, so the target perf-data starts from a bare header." >&2
fi
