#!/bin/sh
# A step that drops its privileges, as gosu or runuser do in a container.
exec setpriv --reuid 65534 --regid 65534 --clear-groups sh -c \
    'cd / && id -u && ${NVCC:-nvcc} --version && ptxas -arch=sm_90 -o /dev/null --input-as-string "$0"' "$(cat tiny.ptx)"
