#!/bin/bash
# Measures every node of a Slurm job with treeprobe, and compares each node with itself.
#
#   sbatch --nodes=32 --gpus-per-node=1 treeprobe.sbatch before          # before the update
#   sbatch --nodelist=... --gpus-per-node=1 treeprobe.sbatch after before
#
# The first folder gets a result, a page and a log for each node, and fleet.html. With a second
# folder, which holds the baselines, it gets fleet.xml too, and the job's exit code is that of
# `treeprobe compare`. Flags after -- go to `treeprobe run`. The folders and treeprobe must be on a
# shared file system. TREEPROBE names the program, if it is not on the path.
#
#SBATCH --job-name=treeprobe
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --ntasks-per-node=1
#SBATCH --no-kill
#SBATCH --time=20
set -u
treeprobe=${TREEPROBE:-treeprobe}

refuse() {
    echo "treeprobe.sbatch: $1" >&2
    exit 2
}

folders=()
while (($#)) && [[ $1 != -- ]]; do
    folders+=("$1")
    shift
done
(($#)) && shift
((${#folders[@]} == 1 || ${#folders[@]} == 2)) ||
    refuse "usage: sbatch [OPTIONS] treeprobe.sbatch FOLDER [BASELINE_FOLDER] [-- FLAGS]"
folder=${folders[0]}
baselines=${folders[1]:-}
[[ -z $baselines || -d $baselines ]] || refuse "there is no folder $baselines"
[[ ! $folder -ef $baselines ]] || refuse "the new results would replace the baselines"
command -v "$treeprobe" >/dev/null || refuse "$treeprobe is not on the path"
mkdir -p "$folder" || exit 2

# A node that fails now must not pass with the result of an earlier job.
mapfile -t nodes < <(scontrol show hostnames)
for node in "${nodes[@]}"; do
    [[ ! -e $folder/$node.json ]] || mv "$folder/$node.json" "$folder/$node.json.old"
done

# --exclusive belongs to the job: given to srun, it would confine each task to one CPU. The other
# options let the rest finish when one node ends early, has a fault, goes down or hangs.
# shellcheck disable=SC2016
srun --cpu-bind=none --wait=0 --kill-on-bad-exit=0 --no-kill --time="${TREEPROBE_MINUTES:-15}" \
    sh -c 'program=$1 node=$2/$SLURMD_NODENAME; shift 2
           exec "$program" run --name "$SLURMD_NODENAME" -o "$node.json" "$@" >"$node.log" 2>&1' \
    sh "$treeprobe" "$folder" "$@"
measured=$?

for node in "${nodes[@]}"; do
    [[ -s $folder/$node.json ]] || echo "$node gave no result; see $folder/$node.log"
done
if [[ -z $baselines ]]; then
    "$treeprobe" report "$folder" -o "$folder/fleet.html" || exit
    exit "$measured"
fi
"$treeprobe" compare "$baselines" "$folder" -o "$folder/fleet.xml" >/dev/null
exec "$treeprobe" compare "$baselines" "$folder" -o "$folder/fleet.html"
