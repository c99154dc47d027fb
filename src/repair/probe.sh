#!/bin/sh
# Tries the hosts that this node needs. It changes nothing and sends no credential.
# Give what it prints to: aks-triage -
logged_proxy=
count=0
export LC_ALL=C
set -f
command -v curl >/dev/null || { echo 'The probe needs curl.' >&2; exit 2; }

setting() { { env; cat /etc/environment; } 2>/dev/null | grep -i "^$1=." | sed 's/^[^=]*=//;q' | tr -d "\"'"; }
proxy=$(setting https_proxy)
direct=$(setting no_proxy)
# The proxy's login is cut off.
proxy=$(printf %s "${proxy:-$logged_proxy}" | sed 's|^\([A-Za-z]*://\)*.*@|\1|;s|/$||')

# Without timeout, curl waits for a lookup that hangs.
get() {
    timeout 13 curl -qsSv -o /dev/null --connect-timeout 9 -m 11 -x "$proxy" --noproxy "$skip" "$@" 2>&1 </dev/null
    echo "
exit $?"
}
find_() { printf '%s\n' "$said" | tr -d '\r' | sed -n "s/$1/\\1/p" | tail -n 1; }

try() {
    need=$1 url=https://$2:$3/ trust=--no-insecure skip=$direct ca=/etc/kubernetes/certs/ca.crt
    [ "$3" != 80 ] || url=http://$2/
    if [ "$1" = api ]; then
        need=required trust=-k skip=${direct:-$2}
        [ ! -r $ca ] || trust="--cacert $ca"
    fi
    # shellcheck disable=SC2086
    said=$(get $trust "$url")
    status=$(find_ '^< HTTP[^ ]* \([0-9]*\).*')
    address=$(find_ '^\* *Trying \([0-9.]\{7,15\}\).*')
    # Through a proxy, the address and the connection are the proxy's.
    via=$proxy
    for exempt in $(echo "$skip" | tr , ' '); do
        case $exempt in '*') via= ;; esac
        case .$2 in *".${exempt#.}") via= ;; esac
    done
    case $(find_ '^exit \(.*\)'):$status:${via:+via}:$said in
        *:470:*) result=firewall-denies ;;
        0:407:via:* | 56:[45]??:via:*) result="proxy-refusal status=$status" ;;
        0:403:via:* | 0:50?:via:*) result=ok; [ "$3" != 80 ] || result="proxy-refusal status=$status" ;;
        0:*) result=ok ;;
        5:*) result="proxy-unresolved proxy=${via#*://}" ;;
        6:*) result=no-such-name ;;
        28::via:* | 7::via:* | 124::via:*) result="proxy-unreachable proxy=${via#*://}" ;;
        28:*'Resolving timed'* | 124:*) result=resolver-silent ;;
        28:*'Client hello'*) result=handshake-timed-out ;;
        28:*) result=timed-out ;;
        7:*'Connection refused'*) result=refused ;;
        7:*) result=unreachable ;;
        60:*'has expired'*) result=expired ;;
        60:*'subject name'*) result=wrong-name ;;
        60:*) result=untrusted ;;
        35:* | 52:* | 55:* | 56:*) result=reset ;;
        *) result=failed ;;
    esac
    case $result in expired | untrusted) said=$(get -k "$url") ;; esac
    issuer=$(find_ '^\* *issuer: \(.*\)' | sed 's/.*CN *= *//' | tr -cd 'A-Za-z0-9 .-' | cut -c -48)
    [ -z "$via" ] || address=
    echo "probe $need $2:$3 $result${address:+ address=$address}${issuer:+ issuer=($issuer)};"
}

echo "aks-triage probe of $count hosts at $(date -u +%Y-%m-%dT%H:%M:%SZ) on $(uname -n)${proxy:+ via ${proxy#*://}};"
wait
