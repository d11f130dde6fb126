//! How much memory this process can still allocate, according to `/proc` and its control groups.

use std::fs;
use std::path::Path;

/// The files of the memory controller in one version of cgroups.
struct Controller {
    /// The name in `/proc/self/cgroup`, which is also the directory below `/sys/fs/cgroup`.
    name: &'static str,
    limits: &'static [&'static str],
    /// The usage of the group and all its descendants, so sibling processes are included.
    usage: &'static str,
    /// The fields of `memory.stat` for page cache, which counts as usage but is reclaimed on demand.
    reclaimable: [&'static str; 2],
}

const CONTROLLERS: [Controller; 2] = [
    Controller {
        name: "",
        limits: &["memory.max", "memory.high"],
        usage: "memory.current",
        reclaimable: ["active_file", "inactive_file"],
    },
    Controller {
        name: "memory",
        limits: &["memory.limit_in_bytes"],
        usage: "memory.usage_in_bytes",
        reclaimable: ["total_active_file", "total_inactive_file"],
    },
];

/// The least headroom in bytes on the machine and in any enclosing control group. `root` is `/`
/// outside of tests.
pub fn read_available_memory(root: &Path) -> Option<u64> {
    let meminfo = read_text(&root.join("proc/meminfo"));
    let mut headrooms = Vec::from_iter(find_field(&meminfo, "MemAvailable:").map(|kib| kib << 10));
    // ID:CONTROLLERS:PATH
    for line in read_text(&root.join("proc/self/cgroup")).lines() {
        let [_, names, path] = Vec::from_iter(line.splitn(3, ':'))[..] else {
            continue;
        };
        let is_named = |controller: &&Controller| names.split(',').any(|it| it == controller.name);
        if let Some(controller) = CONTROLLERS.iter().find(is_named) {
            let mount = root.join("sys/fs/cgroup").join(controller.name);
            let groups = Path::new(path.trim_start_matches('/')).ancestors();
            headrooms.extend(groups.filter_map(|it| controller.read_headroom(&mount.join(it))));
        }
    }
    headrooms.into_iter().min()
}

/// The process's resident anonymous memory, in bytes.
pub fn read_resident_memory(root: &Path) -> Option<u64> {
    find_field(&read_text(&root.join("proc/self/status")), "RssAnon:").map(|kib| kib << 10)
}

impl Controller {
    fn read_headroom(&self, group: &Path) -> Option<u64> {
        let read_number = |name: &&str| read_text(&group.join(name)).trim().parse::<u64>().ok();
        let limit = self.limits.iter().filter_map(read_number).min()?;
        let statistics = read_text(&group.join("memory.stat"));
        let fields = self.reclaimable.iter();
        let reclaimable = fields
            .filter_map(|name| find_field(&statistics, name))
            .sum();
        Some(limit.saturating_sub(read_number(&self.usage)?.saturating_sub(reclaimable)))
    }
}

fn read_text(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

/// The number on the line `NAME NUMBER`.
fn find_field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        (words.next()? == name).then(|| words.next()?.parse().ok())?
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_enclosing_limit_counts() {
        let root = tempfile::tempdir().unwrap();
        let measure_after = |files: &[(&str, &str)]| {
            for (name, contents) in files {
                let path = root.path().join(name.replace("CGROUP", "sys/fs/cgroup"));
                crate::os::create_parent(&path).unwrap();
                fs::write(path, contents).unwrap();
            }
            read_available_memory(root.path())
        };
        assert_eq!(measure_after(&[]), None);
        let machine = [
            ("proc/meminfo", "MemFree: 1 kB\nMemAvailable:   8 kB\n"),
            ("proc/self/cgroup", "4:cpu,memory:/old\n0::/build/link\n"),
            ("CGROUP/build/link/memory.max", "max\n"),
            ("CGROUP/build/link/memory.current", "100\n"),
        ];
        assert_eq!(measure_after(&machine), Some(8192));
        let high = [("CGROUP/build/link/memory.high", "5000\n")];
        assert_eq!(measure_after(&high), Some(4900));
        let siblings = [
            ("CGROUP/build/memory.max", "6000\n"),
            ("CGROUP/build/memory.current", "5000\n"),
            (
                "CGROUP/build/memory.stat",
                "inactive_file 20\nactive_file 3\n",
            ),
        ];
        assert_eq!(measure_after(&siblings), Some(1023));
        // A container without a cgroup namespace has its own group mounted as the root.
        let version_1 = [
            ("CGROUP/memory/memory.limit_in_bytes", "700\n"),
            ("CGROUP/memory/memory.usage_in_bytes", "200\n"),
        ];
        assert_eq!(measure_after(&version_1), Some(500));
    }
}
