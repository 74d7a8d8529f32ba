#!/bin/sh
# A custom plugin for Kubernetes' node-problem-detector; node-problem-detector.json runs it.
# There 0 is fine, 1 a problem and 2 unknown. Its arguments go to gpudyno.

"${GPUDYNO:-/usr/bin/gpudyno}" health --brief "$@"
status=$?
[ $status -le 1 ] || status=2
exit $status
