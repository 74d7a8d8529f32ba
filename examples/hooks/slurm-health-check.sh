#!/bin/sh
# In slurm.conf: HealthCheckProgram=/etc/slurm/slurm-health-check.sh and HealthCheckInterval=300.
# Slurm ignores the exit status, so this drains the node itself. It never resumes one.

# Slurm gives its hooks no PATH and none of the user's variables, so edit these.
gpudyno=${GPUDYNO:-/usr/bin/gpudyno}
scontrol=${SCONTROL:-/usr/bin/scontrol}
cards=${CARDS:-8}

line=$("$gpudyno" health --expect "cards=$cards" --brief)
# 1 is a fault. 3 is a check that could not be made, which drains nothing.
if [ $? -eq 1 ]; then
  "$scontrol" update "NodeName=$SLURMD_NODENAME" State=DRAIN "Reason=gpudyno $line"
fi
