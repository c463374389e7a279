#!/bin/bash
# One share of a catalog for each task of a job array:
#   TB2048_JOBS=100 sbatch --array=0-99 enumerate.sbatch 4x4 --tiles 2-6 --depth 2 -o 4x4.tb
# To run some shares again, keep TB2048_JOBS and name them: --array=3,7
#SBATCH --job-name=tb2048-enumerate
#SBATCH --requeue
exec "${TB2048:-tb2048}" enumerate "$@"
