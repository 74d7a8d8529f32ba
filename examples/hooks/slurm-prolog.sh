#!/bin/sh
# In slurm.conf: Prolog=/etc/slurm/slurm-prolog.sh. It serves as an Epilog too.
# Any status but 0 drains the node and keeps the job off it, so only a fault may give one.

# Slurm gives its hooks no PATH and none of the user's variables, so edit these.
gpudyno=${GPUDYNO:-/usr/bin/gpudyno}
scontrol=${SCONTROL:-/usr/bin/scontrol}
cards=${CARDS:-8}

line=$("$gpudyno" health --expect "cards=$cards" --brief)
[ $? -eq 1 ] || exit 0
# Slurm keeps no output, and its own reason would say only "Prolog error".
"$scontrol" update "NodeName=$SLURMD_NODENAME" State=DRAIN "Reason=gpudyno $line"
exit 1
