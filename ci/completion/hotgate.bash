# shellcheck shell=bash
# Bash completion. hotgate itself gives the candidates; where it has none, file names serve.
_hotgate() {
    local candidate quoted
    COMPREPLY=()
    while IFS= read -r candidate; do
        printf -v quoted %q "$candidate"
        COMPREPLY+=("$quoted")
    done < <("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _hotgate hotgate
