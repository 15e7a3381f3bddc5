# Bash completion for perfd's commands. Options and reports come from each command's --help.

_perfd_offer() {
    local word
    COMPREPLY=()
    while IFS= read -r word; do
        [[ $word != "$1"* ]] || COMPREPLY+=("$word")
    done
}

# _perfd_options WORD COMMAND...
_perfd_options() {
    _perfd_offer "$1" < <("${@:2}" --help 2>/dev/null | grep -E '^ +-' |
        grep -oE -- '--[a-z][a-z-]+' | sort -u)
}

_perfq_reports() {
    "$1" --help 2>/dev/null | sed -nE '/^Reports:/,/^$/s/^  ([a-z]+) .*/\1/p'
}

# Job ids are users' text: only those that are safe to type unquoted are offered.
_perfq_jobs() {
    local i store=()
    for ((i = 1; i < COMP_CWORD - 1; i++)); do
        [[ ${COMP_WORDS[i]} != --store ]] || store=(--store "${COMP_WORDS[i + 1]}")
    done
    "$1" jobs "${store[@]}" --format csv --columns job --limit 200 2>/dev/null | tr -d '\r' |
        tail -n +2 | grep -xE '[[:alnum:]_.+-]+' | uniq
}

# Of a list of counters, the last word. Bash itself parts words at colons, so those are left out.
_perfd_counters() {
    local start=${2%"${2##*,}"}
    _perfd_offer "$2" < <("$1" events --format csv --columns name 2>/dev/null | tr -d '\r' |
        tail -n +2 | grep -xE '[[:alnum:]_-]+' | while read -r name; do echo "$start$name"; done)
}

_perfq() {
    local word=$2 report=()
    _perfq_reports "$1" | grep -qxF -- "${COMP_WORDS[1]}" && ((COMP_CWORD > 1)) &&
        report=("${COMP_WORDS[1]}")
    case "${report[*]} $3" in
    "waits --kind") _perfd_offer "$word" < <(printf '%s\n' late_sender late_receiver collective) ;;
    "waits --by") _perfd_offer "$word" < <(printf '%s\n' site cause rank) ;;
    "commmatrix --by") _perfd_offer "$word" < <(printf '%s\n' rank node) ;;
    "fleet --by") _perfd_offer "$word" < <(printf '%s\n' program user node day week month) ;;
    "export --to") _perfd_offer "$word" < <(printf '%s\n' otf2 perfetto folded) ;;
    *) false ;;
    esac && return
    case $3 in
    --job) _perfd_offer "$word" < <(_perfq_jobs "$1") ;;
    --format) _perfd_offer "$word" < <(printf '%s\n' table csv json) ;;
    --side) _perfd_offer "$word" < <(printf '%s\n' send recv) ;;
    --kind) _perfd_offer "$word" < <(printf '%s\n' p2p rma shmem) ;;
    --by) _perfd_offer "$word" < <(printf '%s\n' rank "$([[ ${report[*]} == top ]] && echo node || echo thread)") ;;
    --store | --engine | --credentials | --cluster | -o) COMPREPLY=() ;;
    *)
        if [[ $word != -* && ($3 == events || "${report[*]} $3" == "timing --metric") ]]; then
            _perfd_counters "$1" "$word"
        elif [[ $word == -* ]] || ((${#report[@]})); then
            _perfd_options "$word" "$1" "${report[@]}"
        else
            _perfd_offer "$word" < <(_perfq_reports "$1")
        fi
        ;;
    esac
}

# For the commands that take options, and then another command.
_perfd_wrapper() {
    local i=1 with_values
    with_values=$("$1" --help 2>/dev/null | grep -oE -- '--[a-z-]+ ([A-Z]+|on\|off)' | cut -d' ' -f1)
    while ((i < COMP_CWORD)) && [[ ${COMP_WORDS[i]} == -* ]]; do
        ! grep -qxF -- "${COMP_WORDS[i]}" <<<"$with_values"$'\n-g' || ((i++))
        ((i++))
    done
    COMPREPLY=()
    if ((i >= COMP_CWORD)) && [[ $1 == *perfd-wrap && $3 =~ ^(-c|--counters)$ ]]; then
        _perfd_counters "${1%perfd-wrap}perfq" "$2"
    elif ((i >= COMP_CWORD)) && [[ $1 == *perfd-wrap && $3 =~ ^(-g|--groups)$ ]]; then
        _perfd_offer "$2" < <(printf '%s\n' "${2%"${2##*,}"}"{heap,io,stdio,sysio,math,system,omp,pthreads,shmem,all})
    elif ((i == COMP_CWORD)) && [[ $2 == -* ]]; then
        _perfd_options "$2" "$1"
    elif ((i == COMP_CWORD)); then
        _perfd_offer "$2" < <(compgen -c -- "$2")
    elif ((i < COMP_CWORD)) && declare -F _command_offset >/dev/null; then
        _command_offset "$i"
    fi
}

_perfd() {
    COMPREPLY=()
    [[ $3 == --config ]] || _perfd_options "$2" "$1"
}

complete -o default -F _perfq perfq
complete -o default -F _perfd_wrapper perfd-wrap perfd-cc
complete -o default -F _perfd perfd
