#!/bin/bash
# A solve that saves its work before the time limit and requeues itself, up to TB2048_REQUEUES times:
#   sbatch --cpus-per-task=64 --mem=64G --time=4:00:00 solve.sbatch 3x4 -o 3x4.tb
# With --nodes or --ntasks, each task is a rank. That needs a tb2048 with MPI, and a folder that all nodes share.
#SBATCH --job-name=tb2048-solve
#SBATCH --signal=B:USR1@60
#SBATCH --requeue
#SBATCH --open-mode=append

# sbatch runs a copy of this file, so it shares no code with the script beside it.
readonly stopped=75 # tb2048's exit code when a signal has stopped it
readonly killed_by_warning=$((128 + $(kill -l USR1)))
readonly killed=$((128 + $(kill -l KILL)))
readonly requeues=${SLURM_RESTART_COUNT:-0}
readonly max_requeues=${TB2048_REQUEUES:-20}
if [[ ! $max_requeues =~ ^(0|[1-9][0-9]{0,8})$ ]]; then
  echo "error: TB2048_REQUEUES is \`$max_requeues\`; it must be a whole number, such as 20" >&2
  exit 2
fi

# One task of an array has the array's own ID as its SLURM_JOB_ID, and that would name every task.
job=$SLURM_JOB_ID
if [[ -n $SLURM_ARRAY_TASK_ID ]]; then
  job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
fi

# USR1 warns of the time limit, and TERM comes from scancel or preemption. Slurm kills the rest of the job as soon as
# this shell exits, so it passes either on as USR1, and waits for the work to be saved.
warned=false
terminated=false
is_signalled=false
trap 'warned=true; is_signalled=true' USR1
trap 'terminated=true; is_signalled=true' TERM

# srun passes USR1 on to every rank. Some versions of it do not take the job's CPUs for each task by themselves.
launcher=()
if ((${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES} > 1)); then
  launcher=(srun --kill-on-bad-exit ${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"})
fi
"${launcher[@]}" "${TB2048:-tb2048}" solve "$@" &
worker=$!
while true; do
  if $is_signalled; then
    is_signalled=false
    kill -s USR1 "$worker" 2>/dev/null
  fi
  wait "$worker"
  status=$?
  # A signal ends `wait` early, and the status is then not the worker's.
  $is_signalled || break
done

# A warning that comes before the worker is ready for it kills it, with no work done. A rank that stops in the middle
# of a layer has the others killed.
if ! $warned || $terminated || ((status != stopped && status != killed_by_warning && status != killed)); then
  exit "$status"
fi
if ((requeues >= max_requeues)); then
  echo "not requeued: the limit of $max_requeues is reached (TB2048_REQUEUES); submit the job again to continue" >&2
  exit "$stopped"
fi
# scontrol would revive a job that has just been cancelled. While Slurm delivers the warning, SIGNALING hides the state.
for _ in {1..20}; do
  state=$(squeue --noheader --jobs="$job" --format=%T)
  [[ $state == SIGNALING ]] || break
  sleep 1
done
if [[ $state != RUNNING ]]; then
  echo "not requeued: the job is ${state:-unknown to Slurm}; submit it again to continue" >&2
  exit "$stopped"
fi
echo "requeuing job $job: $((requeues + 1)) of at most $max_requeues" >&2
scontrol requeue "$job"
exit "$stopped"
