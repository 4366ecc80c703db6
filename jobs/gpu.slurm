#!/usr/bin/env bash
# sbatch jobs/gpu.slurm [DECK [OPTION...]], from the folder that holds a CUDA or HIP miniapp.
# Keep the ranks on a node equal to its GPUs: each rank takes one, by its number on the node.
#SBATCH --job-name=samesum-gpu
#SBATCH --partition=gpu
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --time=00:10:00
#SBATCH --signal=USR1@30
set -euo pipefail

launch=(srun "${MINIAPP:-./miniapp}")

# Ranks that cannot reach each other would each run alone, and each print a summary.
if (($("${launch[@]}" info | grep -cE '^[0-9]+ ranks? on ') != 1)); then
  echo "srun did not start one MPI job. Set SLURM_MPI_TYPE: pmix for Open MPI, pmi2 for MPICH." >&2
  exit 2
fi
"${launch[@]}" check
"${launch[@]}" "${@:-inputs/gemm.yaml}" -o "samesum-$SLURM_JOB_ID.h5" --resume
