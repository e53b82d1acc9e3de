#!/usr/bin/env bash
# Runs a command beside a one-node Slurm on loopback, and waits for its jobs: cluster.sh FOLDER COMMAND...
#
# All of the cluster's files are in FOLDER. Its own namespaces name the host `localhost`, which is the address that
# Slurm then binds, and end every daemon when this script ends.
set -euo pipefail
if [ $$ != 1 ]; then
    sudo=()
    [ "$(id -u)" = 0 ] || sudo=(sudo --preserve-env env "PATH=$PATH")
    exec "${sudo[@]}" unshare --uts --pid --fork --kill-child --mount-proc "$0" "$@"
fi
home=$1
shift
PATH=$PATH:/usr/sbin
hostname localhost
mkdir "$home/state" "$home/spool"
trap 'status=$?; [ $status = 0 ] || tail "$home"/*.log >&2; chown -R --reference="$home" "$home"' EXIT

export SLURM_CONF=$home/slurm.conf
port=$((20000 + RANDOM % 10000))
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthType=auth/munge
AuthInfo=socket=$home/munge.socket
SlurmUser=root
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
SlurmctldLogFile=$home/slurmctld.log
SlurmdLogFile=$home/slurmd.log
ProctrackType=proctrack/pgid
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES State=UP
CONF

mungekey --create --keyfile="$home/munge.key"
munged --force --key-file="$home/munge.key" --socket="$home/munge.socket" --pid-file="$home/munged.pid" \
    --seed-file="$home/munged.seed" --log-file="$home/munged.log"
slurmctld
slurmd

# Waits up to five minutes for a command to print exactly this.
await() {
    for _ in $(seq 300); do
        [ "$("${@:2}")" = "$1" ] && return
        sleep 1
    done
    return 1
}

await idle sinfo --noheader --format=%t
"$@"
await "" squeue --noheader
scontrol --oneliner show jobs
