# shellcheck shell=sh disable=SC2154
# Writes a node's logs to stdout, and nothing anywhere else. script.rs puts these before it:
#   root, mark, file_bytes, total_bytes, journal_entries, journal_seconds, state_bytes, state_seconds
#   small_logs, large_logs, journal_files: functions that call `walk WEIGHT GLOB` for each known place
# frames.rs describes the output. Names are paths from the root, which is the working directory.

newline='
'

frame() { printf '%s %s\n' "$mark" "$*"; }

lose() { frame lost "$1" "$weight" "$2"; }

# Sets real to where $1 is, with every link followed as if the root were /. Fails with 2 if it may not look.
resolve() {
    real=. rest=$1/ links=0
    while [ -n "$rest" ]; do
        part=${rest%%/*} rest=${rest#*/}
        case $part in
            '' | .) continue ;;
            ..) real=${real%/*}; continue ;;
        esac
        if [ -L "$real/$part" ]; then
            links=$((links + 1))
            [ "$links" -le 40 ] && target=$(readlink "$real/$part") || return 1
            case $target in /*) real=. target=${target#"$PWD"/} ;; esac
            rest=$target/$rest
        elif [ -e "$real/$part" ]; then
            real=$real/$part
        elif [ -d "$real" ] && ! [ -x "$real" ]; then
            return 2
        else
            return 1
        fi
    done
}

# Calls $visit with each name that fits the glob $2.
walk() { weight=$1; descend '' "$2"; }

# The shell cannot expand the whole glob: it would follow absolute links out of the root.
descend() {
    resolve "$1" && [ -d "$real" ] || return 0
    case ${2%%/*} in
        *\**) [ -x "$real" ] && [ -r "$real" ] ;;
        *) [ -x "$real" ] ;;
    esac || { lose denied "${1:-.}"; return; }
    for entry in "$real"/${2%%/*}; do
        [ -e "$entry" ] || [ -L "$entry" ] || continue
        case ${entry##*/} in *"$newline"*) continue ;; esac
        case $2 in
            */*) descend "$1${entry##*/}/" "${2#*/}" ;;
            *) "$visit" "$1${entry##*/}" ;;
        esac
    done
}

# Whether $real is new to the list of files that have a name.
claim() {
    case $claimed in *"$newline$real$newline"*) return 1 ;; esac
    claimed=$claimed$real$newline
}

# A file goes by its own name, whichever links also reach it.
claim_own_name() { resolve "$1" && [ "$real" = "./$1" ] && claim; }

send() {
    resolve "$1"
    case $? in
        1) lose dangling "$1"; return ;;
        2) lose denied "$1"; return ;;
    esac
    [ -d "$real" ] && return
    [ -f "$real" ] || { lose special "$1"; return; }
    [ "$real" = "./$1" ] || claim || return
    [ -r "$real" ] || { lose denied "$1"; return; }
    size=$(wc -c <"$real") || { lose vanished "$1"; return; }
    size=$((size + 0)) part=whole
    if [ "$size" -gt "$file_bytes" ]; then
        # The end of a packed file is useless without its start.
        case $1 in *.gz | *.xz | *.zst | *.bz2 | *.journal | *.journal~) part='head' ;; *) part='tail' ;; esac
        size=$file_bytes
    fi
    [ "$size" -le "$total_bytes" ] || { lose budget "$1"; return; }
    total_bytes=$((total_bytes - size))
    case $1 in var/log/syslog | var/log/messages) [ "$size" = 0 ] || has_syslog=yes ;; esac
    frame file "$part" "$size" "$1"
    if [ "$part" = tail ]; then
        tail -c "$size" "$real" | head -c "$size"
    elif [ "$size" != 0 ]; then
        head -c "$size" "$real"
    fi
}

# Naming each file keeps journalctl from the journal of the machine that it runs on.
open_journal() {
    resolve "$1" && [ -f "$real" ] && $in_time journalctl --file="$real" --lines=0 >/dev/null || return
    journals=$journals--file=$real$newline
}

send_unopened_journal() {
    resolve "$1" && case $journals in *"--file=$real$newline"*) return ;; esac
    send "$1"
}

# Sends the entries that fit the matches after $1. The empty first line is gone if the start was cut off.
send_entries() {
    [ -n "$journals" ] || return 0
    name=journalctl/$1 weight=decisive
    shift
    frame file entries "$file_bytes" "$name"
    failed=$(
        set -f
        IFS=$newline
        # shellcheck disable=SC2086
        set -- $journals --lines="$journal_entries" --output="$style" --utc --all --quiet --no-pager "$@"
        unset IFS
        { { echo; $in_time journalctl "$@" || echo yes >&4; } | tail -c "$file_bytes" >&3; } 4>&1
    )
    [ -z "$failed" ] || lose journalctl "$name"
}

# Sends what the command after $1 prints, errors included, as the log collector does.
send_output() {
    name=$1 weight=minor
    shift
    command -v "$1" >/dev/null || return 0
    frame file entries "$state_bytes" "$name"
    status=$({ { echo; timeout -k 1 "$state_seconds" "$@" 2>&1; echo $? >&4; } | tail -c "$state_bytes" >&3; } 4>&1)
    case $status in 124 | 137 | 143) lose slow "$name" ;; esac
}

has_module() { [ -d "sys/module/$1" ]; }

# The commands tell of the machine that runs them, so they are left out for a mounted disk or a copy.
send_state() {
    # shellcheck disable=SC3013
    [ -n "$in_time" ] && [ proc/uptime -ef /proc/uptime ] || return 0
    PATH=$PATH:/usr/sbin:/sbin:/usr/local/bin:/opt/bin
    for file in uptime loadavg meminfo mounts version; do send_output proc/$file cat proc/$file; done
    send_output collect/du_bytes.txt df -lP
    send_output collect/du_inodes.txt df -ilP
    send_output collect/crictl_version.txt crictl version
    for list in info pods ps images imagefsinfo; do send_output collect/crictl_$list.json crictl $list -o json; done
    for list in addr route neighbor; do send_output collect/ip_4_$list.json ip -4 -d -j $list show; done
    for list in link rule; do send_output collect/ip_$list.json ip -d -j $list show; done
    send_output collect/systemctl-status.txt systemctl status --all --full --no-pager '*.service'
    send_output collect/ss_stats.txt ss -s
    # Other settings hold keys.
    send_output collect/sysctl.txt sysctl -e fs.file-nr fs.file-max net.ipv4.ip_forward \
        net.netfilter.nf_conntrack_count net.netfilter.nf_conntrack_max
    # Each of these would load its kernel module, which is a change.
    has_module nf_conntrack_netlink && send_output collect/conntrack_stats.txt conntrack -S
    has_module nf_tables && send_output collect/nftables.txt nft -n list ruleset
    case $(timeout -k 1 "$state_seconds" iptables --version) in
        *nf_tables*) has_module nf_tables ;;
        *) has_module iptable_filter ;;
    esac && send_output collect/iptables.txt iptables -L -vn --line-numbers
}

main() {
    export LC_ALL=C
    frame begin
    case $root in /*) ;; *) root=./$root ;; esac
    cd -P "$root" || { frame rootless; return; }
    claimed=$newline journals='' has_syslog='' in_time='' style=short-iso
    timeout 5 true && in_time="timeout $journal_seconds"

    visit=claim_own_name; small_logs; large_logs
    visit=send; small_logs

    visit=open_journal; journal_files
    journalctl --output=short-iso-precise --version >/dev/null && style=short-iso-precise
    for unit in kubelet containerd; do
        send_entries $unit.log _SYSTEMD_UNIT=$unit.service + UNIT=$unit.service + SYSLOG_IDENTIFIER=$unit
    done
    visit=send; large_logs
    [ -n "$has_syslog" ] || send_entries journal.log _TRANSPORT=kernel + SYSLOG_IDENTIFIER=systemd
    visit=send_unopened_journal; journal_files
    send_state
    frame end
}

main </dev/null 2>/dev/null 3>&1
