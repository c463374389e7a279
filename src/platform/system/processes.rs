//! What the system knows of this machine and its processes.

use std::time::Duration;
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

pub fn host_name() -> String {
    System::host_name().unwrap_or_default()
}

/// False if that cannot be found out.
pub fn has_ended(process: u32) -> bool {
    let Ok(mut system) = System::new() else { return false };
    let pid = Pid::from_u32(process);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
    system.process(pid).is_none_or(|process| process.status() == ProcessStatus::Zombie)
}

/// That of all the threads of this process.
pub fn processor_time() -> Option<Duration> {
    let pid = sysinfo::get_current_pid().ok()?;
    let mut system = System::new().ok()?;
    let wanted = ProcessRefreshKind::nothing().with_cpu();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
    Some(Duration::from_millis(system.process(pid)?.accumulated_cpu_time()))
}
