//! The cores and the memory that this process is meant to use: the least that the machine, its cgroups and Slurm allow.
//!
//! A limit that cannot be read counts as none, so on macOS and Windows the machine's own size is the limit.

use crate::sys::platform::MEBIBYTE;
use std::{fs, path::Path};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// Where systemd and container runtimes mount cgroup v2.
const CGROUP_MOUNT: &str = "/sys/fs/cgroup";

pub fn cores() -> usize {
    let usable = std::thread::available_parallelism().map_or(1, usize::from);
    let of_slurm = slurm_number("SLURM_CPUS_PER_TASK").or_else(|| slurm_number("SLURM_CPUS_ON_NODE"));
    of_slurm.map_or(usable, |allotted| usable.min(allotted as usize))
}

/// In bytes, for each of so many processes that share the machine.
pub fn memory(sharers: u64) -> u64 {
    let membership = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let mut limits = hard_limits();
    limits.extend(throttle_limit(Path::new(CGROUP_MOUNT), &membership));
    limits.extend(slurm_memory(sharers));
    limits.into_iter().filter(|&bytes| bytes > 0).min().unwrap_or(u64::MAX) / sharers
}

/// The machine's memory, and the sizes at which a cgroup kills.
fn hard_limits() -> Vec<u64> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    system.refresh_memory();
    let mut cgroups = Vec::from_iter(system.cgroup_limits());
    if let Ok(pid) = sysinfo::get_current_pid() {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
        cgroups.extend(system.process(pid).and_then(|process| process.cgroup_limits()));
    }
    cgroups.iter().map(|limits| limits.total_memory).chain([system.total_memory()]).collect()
}

/// The least `memory.high` of the process's cgroup and its ancestors. Above it, the kernel slows a process to a crawl.
/// `membership` is the text of `/proc/self/cgroup`, in which the line of cgroup v2 is `0::PATH`.
fn throttle_limit(mount: &Path, membership: &str) -> Option<u64> {
    let own = membership.lines().find_map(|line| line.strip_prefix("0::/"))?;
    // The root has no such file, and a cgroup without a limit has the word `max` in it.
    let limit_of = |cgroup: &Path| {
        let text = fs::read_to_string(mount.join(cgroup).join("memory.high")).ok()?;
        text.trim().parse().ok()
    };
    Path::new(own).ancestors().filter_map(limit_of).min()
}

fn slurm_memory(sharers: u64) -> Option<u64> {
    let mebibytes = match slurm_number("SLURM_MEM_PER_NODE") {
        Some(per_node) => per_node,
        None => slurm_number("SLURM_MEM_PER_CPU")?.saturating_mul(cores() as u64 * sharers),
    };
    Some(mebibytes.saturating_mul(MEBIBYTE))
}

fn slurm_number(name: &str) -> Option<u64> {
    std::env::var(name).ok()?.parse().ok().filter(|&number| number > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_throttle_limit_of_a_cgroup_and_its_ancestors_counts() {
        let mount = tempfile::tempdir().unwrap();
        for (cgroup, limit) in
            [("job", "4096\n"), ("job/step", "max\n"), ("job/step/task", "8192\n"), ("free", "max\n")]
        {
            fs::create_dir(mount.path().join(cgroup)).unwrap();
            fs::write(mount.path().join(cgroup).join("memory.high"), limit).unwrap();
        }
        assert_eq!(throttle_limit(mount.path(), "1:cpu:/free\n0::/job/step/task\n"), Some(4096));
        assert_eq!(throttle_limit(mount.path(), "0::/free\n"), None);
        assert_eq!(throttle_limit(mount.path(), "4:memory:/job\n"), None);
        // In a container, the process's own cgroup is the top of the mount.
        assert_eq!(throttle_limit(&mount.path().join("job"), "0::/\n"), Some(4096));
    }
}
