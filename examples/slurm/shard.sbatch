#!/usr/bin/env bash
#SBATCH --job-name=sma-place
#SBATCH --cpus-per-task=2
#SBATCH --time=1:00:00
#SBATCH --requeue
# One shard of a search: shard.sbatch SHARDS FOLDER STUDY [OPTION...]. One that is cut short resumes when run again.
set -euo pipefail
shards=$1 folder=$2 shard=$SLURM_ARRAY_TASK_ID
shift 2

export RAYON_NUM_THREADS=$SLURM_CPUS_PER_TASK
exec sma place "$@" --shard "$shard/$shards" --checkpoints "$folder" -o "$folder/shard-$shard-of-$shards.json"
