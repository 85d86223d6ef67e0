#!/usr/bin/env bash
#SBATCH --job-name=pinch
# Runs one shard of `pinch batch` for each task of a Slurm array, numbered from 1:
#   sbatch --array=1-8 --cpus-per-task=4 batch.slurm MODELS -o OUTDIR [OPTIONS]
# To redo some shards, give the same arguments with, say, --array=2,3. A task keeps its finished
# results. Set PINCH_SHARDS to choose the number of shards, and PINCH if pinch is not on PATH.
set -euo pipefail

folder=. previous='' jobs=(--jobs "${SLURM_CPUS_PER_TASK:-1}")
for word in "$@"; do
  case $previous in -o | --output) folder=$word ;; esac
  case $word in
    --output=*) folder=${word#*=} ;;
    -o?*) folder=${word#-o} ;;
    -j* | --jobs | --jobs=*) jobs=() ;;
  esac
  previous=$word
done

# Slurm knows only this array's tasks, but every shard that started has left its summary.
last=${SLURM_ARRAY_TASK_MAX:-$SLURM_ARRAY_TASK_COUNT} shards='' newest=''
for summary in "$folder"/summary-*-of-*.json; do
  if [[ $summary =~ -of-([0-9]+)\.json$ ]] && ((BASH_REMATCH[1] >= last)) && [[ $summary -nt $newest ]]; then
    shards=${BASH_REMATCH[1]} newest=$summary
  fi
done
if [[ -z $shards ]] && ((last == SLURM_ARRAY_TASK_COUNT)); then shards=$last; fi
shards=${PINCH_SHARDS:-$shards}
if [[ -z $shards ]]; then
  echo "batch.slurm: use --array=1-N, or set PINCH_SHARDS to the number of shards" >&2
  exit 2
fi

exec "${PINCH:-pinch}" batch "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" "${jobs[@]}"
