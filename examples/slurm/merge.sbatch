#!/usr/bin/env bash
#SBATCH --job-name=sma-merge
#SBATCH --time=5:00
# Puts the shards together: merge.sbatch SHARDS FOLDER.
set -euo pipefail
shards=$1 folder=$2

exec sma merge "$folder"/shard-*-of-"$shards".json -o "$folder/placement.json"
