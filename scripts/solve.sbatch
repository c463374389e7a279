#!/bin/bash
# A solve that saves its work a minute before the time limit, and requeues itself:
#   sbatch --cpus-per-task=64 --mem=64G --time=4:00:00 solve.sbatch 3x4 -o 3x4.tb
#SBATCH --job-name=tb2048-solve
#SBATCH --signal=B:USR1@60
#SBATCH --requeue
#SBATCH --open-mode=append
"${TB2048:-tb2048}" solve "$@" &
solver=$!
trap 'kill -USR1 "$solver"' USR1

# A signal ends `wait` early, so it is repeated until the solver has gone.
wait "$solver"
status=$?
while ((status > 128)) && kill -0 "$solver" 2>/dev/null; do
  wait "$solver"
  status=$?
done
if ((status == 75)); then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
