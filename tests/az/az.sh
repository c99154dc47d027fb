#!/bin/sh
# A stand-in for az. It logs its arguments, and answers from replies/KEY.json, unless KEY.error or KEY.hangs exists.
echo "$*" >> calls
group= name= previous=
for argument; do
    case $previous in -g) group=$argument ;; -n) name=$argument ;; esac
    previous=$argument
done
case "$1 $2" in
    "vmss list-instances") key=$name ;;
    "monitor activity-log") key=log-$group ;;
    *) key=$1-$2 ;;
esac
if [ -e "replies/$key.hangs" ]; then
    sleep 60
elif [ -e "replies/$key.error" ]; then
    cat "replies/$key.error" >&2
    exit 1
fi
cat "replies/$key.json"
