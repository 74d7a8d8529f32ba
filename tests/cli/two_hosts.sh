#!/usr/bin/env bash
# Runs a command as two MPI ranks, on the hosts `near` and `far`. Start it under `unshare -n`: that
# namespace is the first host, and the second gets its own. With CUT set, the cable between them is
# pulled once the far one has saved a partial result, and put back once all.json names it.
set -euo pipefail

if [[ -n ${FAR_PID:-} ]]; then
  # mpirun has called this in place of ssh.
  shift
  exec nsenter -t "$FAR_PID" -n -u sh -c "$*"
fi

unshare -n -u sleep 100 &
export FAR_PID=$!
trap 'kill "$FAR_PID"' EXIT
until [[ $(<"/proc/$FAR_PID/comm") == sleep ]]; do sleep 0.05; done
ip link add near type veth peer name far netns "$FAR_PID"
ip address add 192.0.2.1/24 dev near
ip link set near up
ip link set lo up
nsenter -t "$FAR_PID" -n -u sh -c \
  'hostname far && ip address add 192.0.2.2/24 dev far && ip link set far up && ip link set lo up'

if [[ -n ${CUT:-} ]]; then
  (
    until compgen -G '*.far.*.partial' >/dev/null || [[ ! -e /proc/$FAR_PID ]]; do sleep 0.05; done
    ip link set near down
    # mpirun itself would wait for its daemon on the far host until TCP gives up.
    until grep -qs host-failed all.json || [[ ! -e /proc/$FAR_PID ]]; do sleep 0.05; done
    ip link set near up
  ) &
fi
mpirun --mca plm_rsh_agent "$0" --mca pml ob1 --mca btl self,tcp --bind-to none \
  -np 1 --host 192.0.2.1 env GPUDYNO_HOST=near "$@" : -np 1 --host 192.0.2.2 "$@"
