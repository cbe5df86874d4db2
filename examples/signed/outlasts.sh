#!/bin/sh
# Passes if the service waits out a pause of $1 seconds.
timeout=$(sed -n 's/^timeout_seconds = //p' service.conf)
echo "timeout of $timeout s, pause of $1 s" >&2
test "$timeout" -gt "$1"
