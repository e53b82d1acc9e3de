#!/usr/bin/env bash
# Runs `sma place` as a Slurm job array, then merges the shards in FOLDER/placement.json.
#
#     submit.sh SHARDS FOLDER STUDY [OPTION...]
#
# It prints the number of the job that merges. Set SBATCH_PARTITION, SBATCH_ACCOUNT and the like as your site needs.
set -euo pipefail
shards=${1:?usage: submit.sh SHARDS FOLDER STUDY [OPTION...]} folder=${2:?give a folder} here=$(dirname "$0")
shift 2
mkdir -p "$folder"

array=$(sbatch --parsable --array="${ONLY:-1-$shards}" --output="$folder/shard-%a.log" \
    "$here/shard.sbatch" "$shards" "$folder" "$@")
# After any end and not only success, so that the merge names each shard that is missing or unfinished.
sbatch --parsable --dependency="afterany:${array%%;*}" --output="$folder/merge.log" \
    "$here/merge.sbatch" "$shards" "$folder"
