#!/bin/sh
# Usage: fifo_server.sh ADDRESS. Answers each line on ADDRESS.in, unless the address is taken.
mkfifo "$1.in" "$1.out" || exit
while read -r _ <"$1.in"; do
    echo answer >"$1.out"
done
