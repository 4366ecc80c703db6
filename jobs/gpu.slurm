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

launch=(srun --mpi="${SLURM_MPI_TYPE:-pmix}" "${MINIAPP:-./miniapp}")

"${launch[@]}" check
"${launch[@]}" "${@:-inputs/gemm.yaml}" -o "samesum-$SLURM_JOB_ID.h5" --resume
