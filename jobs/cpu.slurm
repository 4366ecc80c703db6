#!/usr/bin/env bash
# sbatch jobs/cpu.slurm [DECK [OPTION...]], from the folder that holds miniapp.
# Override any line below on the command line, as in `sbatch --partition=cpu --nodes=4 ...`.
#SBATCH --job-name=samesum
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=1
#SBATCH --time=00:10:00
#SBATCH --signal=USR1@30
set -euo pipefail

export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1} OMP_PROC_BIND=spread OMP_PLACES=cores
# Some versions of srun do not inherit --cpus-per-task.
launch=(srun --cpus-per-task="$OMP_NUM_THREADS" "${MINIAPP:-./miniapp}")

# Ranks that cannot reach each other would each run alone, and each print a summary.
if (($("${launch[@]}" info | grep -cE '^[0-9]+ ranks? on ') != 1)); then
  echo "srun did not start one MPI job. Set SLURM_MPI_TYPE: pmix for Open MPI, pmi2 for MPICH." >&2
  exit 2
fi
"${launch[@]}" check
# A requeued job keeps its number, and so finishes its own file.
"${launch[@]}" "${@:-inputs/pi.yaml}" -o "samesum-$SLURM_JOB_ID.h5" --resume
