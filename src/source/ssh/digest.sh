#!/bin/sh
# Prints the lines of this node's logs that best explain a failure, in under 4,096 bytes, and changes nothing.
# Run it with `az vmss run-command invoke`, and give the reply to `aks-triage -`.
# shellcheck disable=SC2016
root=/
export LC_ALL=C
case $root in /*) ;; *) root=./$root ;; esac
cd "$root" || exit 1

# Each picker prints RANK, FILE, PLACE and TEXT with tabs between; rank 0 is the most wanted. PLACE is a line
# number, or FIRST-LAST*COUNT for a line that repeats, followed by @TIME of the first if it has one.
fold='
function note(key, text, stamp) {
    if (!(key in count)) { first[key] = NR; since[key] = stamp } else delete at[last[key]]
    count[key]++; last[key] = NR; line[key] = text; at[NR] = key
}
function offer(rank, key,    place) {
    place = last[key]
    if (count[key] > 1) place = first[key] "-" place "*" count[key] (since[key] == "" ? "" : "@" since[key])
    print rank "\t" file "\t" place "\t" substr(line[key], 1, 2000)
}
function alarms(text) {
    return tolower(text) ~ /err|fail|fatal|unable|cannot|can.t|could not|denied|refus|timed? ?out|invalid|no space|not found|nxdomain|reset|panic|http\/[0-9.]+ [345]/
}
{ gsub(/\t/, " ") }'

# The end of the last run that did any work; awk exits with 0 if it ended well. Tests, assignments and echoes
# are left out: they hold the secrets.
trace='
function keep() { note(NR, $0, ""); kept[NR] = 1 }
{ sub(/\r$/, ""); sub(/.*\r/, ""); sub(/^[ 0-9:kM.-]*--:--:-- +[0-9]+/, "") }
/^\+ .* -f \/opt\/azure\/containers\/provision.complete/ { before = start; start = NR; step++; idle = settled = 0; keep(); next }
/^Already ran to success/ { delete at[start]; start = before; idle = 1 }
idle { next }
/^\++ exit [0-9]|^(Custom script|CSE) finished|^\+ VALIDATION_ERR=[1-9]/ {
    keep(); well = !/(exit |code: |=)[1-9]/; if (!/exit/) { settled = 1; finished = NR }; next
}
# A child script exits too.
/^\+ / && finished <= start { well = 0 }
settled || /^[{}>] |^ +"|^< [A-Za-z-]+:|^\* +(TLSv|ALPN|CA|Closing|TCP_|using|SSL conn|Server cert|subject)|% Total|Dload/ { next }
/^ *(Loaded|Active):|kubelet.service - |^[A-Z][a-z][a-z] +[0-9]+ [0-9:]+ [^ ]+ [^ ]+: |^Total timeout.*]]$/ { next }
/^\+ (logs_to_events|time_metric|break)/ { step++; opened = NR }
!/^\+ (break|exitStatus=[0-9]+|.\[. [0-9]+ -ne 0 .*)$/ {
    if (!/[A-Za-z][A-Za-z].* / || /^\++ (\[\[|.\[.|.?[A-Za-z_0-9]+=)/) next
    if (/^\++ (for|case|sleep|local|shift|return|seq|date|jq|echo|printf|cat|grep|set|export|declare|tee|ps)( |$)/) next
}
{ key = $0; gsub(/[0-9]+[:.][0-9:.]+|[0-9][0-9][0-9][0-9]+/, "", key); note(step " " key, $0, "") }
END {
    for (n = NR; n >= start && n > 0; n--) if (n in at) {
        if (n in kept) { if (ends++ < 4 || n == start) offer(0, at[n]) }
        else if (!well && seen++ < 30) {
            tells = line[at[n]] ~ /^\+|Trying|Connected to|[Pp]roxy|^Server:/ || alarms(line[at[n]])
            offer(base + seen + 12 * !tells + 12 * (n < opened), at[n])
        }
    }
    exit !well
}'

# The last of each milestone, the time of the last line, and the errors since the node was last Ready.
system='
{
    words = $1 ~ /^[0-9]/ ? 1 : 3
    stamp = words == 1 ? $1 : $1 " " $2 " " $3; program = $(words + 2)
    if (name != "" && tolower($(words + 1)) != tolower(name)) next
    final = substr($0, 1, index($0, ": ")) " ..."; finally = NR; kind = ""
    if (/NodeReady|just became ready/) { kind = "ready"; ready = NR }
    else if (/NodeNotReady|Node became not ready/) kind = "not ready"
    else if (/Successfully registered node/) kind = "registered"
    else if (/Started (kubelet.service - )?Kubelet/) kind = "started"
    else if (/containerd successfully booted/) kind = "runtime"
    else if (/ kernel: .*Linux version /) { kind = "boot"; sub(/ \(.*/, "") }
    if (kind != "") { note(kind, $0, stamp); count[kind] = 1; next }
    if (program ~ /^(kubelet|containerd|dockerd)/) {
        if (!/: [EF][0-9][0-9][0-9][0-9] |level=(error|fatal)|: (#011|Error|panic|containerd:)|failed to load plugin/) next
    } else if (program ~ /^systemd/) {
        if (!/(kubelet|containerd|docker).service: (Main|Control) process exited/) next
    } else if (program ~ /^kernel/) {
        if (!/Out of memory|error, dev (sd|nvme)|-fs error|blocked for more|soft lockup|Xid|table full/) next
    } else if (!/No space left on device/) next
    key = program " " substr($0, index($0, ": ")); gsub(/[0-9]+/, "", key); note(key, $0, stamp)
}
END {
    if (finally && !(finally in at)) print base + 1 "\t" file "\t" finally "\t" final
    for (n = NR; n > 0; n--) if (n in at) {
        if (at[n] !~ /:/) offer(at[n] ~ /ready|registered/ ? 0 : base + 5, at[n])
        else if (n > ready && seen++ < 12) offer(base + 2 * seen + 10 * (at[n] ~ /network not ready|cni (config|plugin)/), at[n])
    }
}'

errors='alarms($0) { note($0, $0, "") } END { for (n = NR; n > 0 && seen < 4; n--) if (n in at) offer(base + 4 * ++seen, at[n]) }'

# Sets file to the first argument that can be read. A link could lead out of the root.
choose() {
    for file; do [ -f "$file" ] && [ -r "$file" ] && { [ "$PWD" = / ] || [ ! -L "$file" ]; } && return; done
}
# Runs the picker $1 on that file; its ranks start at $2.
pick() { tr -d '\000' <"$file" | run "$@"; }
run() { awk -v file="$file" -v base="$2" -v name="$name" "$fold $1"; }
fact() { choose "$2" && pick "match(\$0, /$3/) && seen++ < 3 { note(NR, substr(\$0, RSTART, RLENGTH), 0); offer(base, NR) }" "$1"; }

candidates() {
    name=$(choose etc/hostname && head -n 1 etc/hostname)
    fact 0 etc/hostname '.+'
    fact 2 etc/resolv.conf '^nameserver .*'
    fact 9 etc/os-release '^PRETTY_NAME=.*'
    # The older scripts leave their code only with the extension.
    for status in var/lib/waagent/*CustomScript*/status/*.status; do :; done
    fact 0 var/log/azure/aks/provision.json '"ExitCode": *"[0-9]+"' || fact 0 "$status" 'terminated with exit status=[0-9]+'

    logs=var/log/azure
    if ! { choose $logs/cluster-provision.log $logs/aks/cluster-provision.log && pick "$trace" 0; }; then
        choose $logs/cluster-provision-cse-output.log $logs/aks/cluster-provision-cse-output.log && pick "$trace" 3
        choose var/log/cloud-init-output.log && pick "$errors" 6
    fi
    if choose var/log/syslog var/log/messages; then
        pick "$system" 0
        choose "$file.1" && pick "$system" 20
    elif [ -d var/log/journal ] && [ ! -L var/log/journal ]; then
        file=journalctl/journal.log
        journalctl --directory=var/log/journal --lines=100000 --output=short-iso --utc --quiet | run "$system" 0
    fi
}

mask() {
    tr -cd '\11\12\40-\176' | sed -E '
        s#(://)[^/ ]*@#\1***@#g
        s#(^|[^A-Za-z0-9])[a-z0-9]{6}\.[a-z0-9]{16}([^A-Za-z0-9.-]|\.?$)#\1***\2#g
        s#(eyJ|LS0tLS1)[A-Za-z0-9+/=._-]{12,}#***#g
        s#[A-Za-z0-9+/]{60,}=*#***#g
        s#[A-Za-z0-9_.-]{3}[0-9]Q~[A-Za-z0-9_~.-]{30,}#***#g
        s#(Authorization: *[A-Za-z]+|Bearer) +[^ ]+#\1 ***#g
        s#((sig|[Pp]ass(word|wd)?|[Ss]ecret|[Tt]oken|[Kk]ey|PASSWORD|SECRET|TOKEN|KEY)(=|\\?": ?))(\\?"[^"]*"|[^ &]+)#\1***#g
        s#( login .*-p|curl .*-[uU]| --?(user|proxy-user|[A-Za-z-]*([Pp]assword|[Ss]ecret|[Tt]oken|[Kk]ey))) +[^-].*#\1 ***#'
}

# Takes lines by rank while they fit, and prints them under the names of their files.
fit='
NF == 4 { rank[++n] = $1; file[n] = $2; text[n] = $3 "|" (length($4) > 420 ? substr($4, 1, 260) " ... " substr($4, length($4) - 150) : $4) }
END {
    print "aks-triage digest, version " 1
    for (r = 0; r < 100; r++) for (i = 1; i <= n; i++) if (rank[i] == r) {
        cost = length(text[i]) + 1 + (file[i] in used ? 0 : length(file[i]) + 4)
        if (spent + cost <= 3950) { spent += cost; used[file[i]] = 1; taken[i] = 1 }
    }
    for (i = 1; i <= n; i++) if (i in taken) body[file[i]] = "\n" text[i] body[file[i]]
    for (i = 1; i <= n; i++) if (i in taken && !shown[file[i]]++) print "== " file[i] body[file[i]]
}'

candidates | mask | awk -F '\t' "$fit"
