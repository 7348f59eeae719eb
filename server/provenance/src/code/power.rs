//! Whether the machine runs on its battery.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
};

/// False where the system does not say.
pub(super) fn on_battery() -> bool {
    if cfg!(target_os = "macos") {
        output_of("pmset", &["-g", "batt"]).contains("'Battery Power'")
    } else if cfg!(windows) {
        // A status of 1 is "discharging".
        output_of("powershell", &["-NoProfile", "-Command", "(Get-CimInstance Win32_Battery).BatteryStatus"]).trim()
            == "1"
    } else {
        is_discharging(Path::new("/sys/class/power_supply"))
    }
}

fn output_of(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).env("TACIT_DISABLE", "1").stdin(Stdio::null()).output();
    output.map(|output| tacit_text::decode_utf8(&output.stdout)).unwrap_or_default()
}

fn is_discharging(supplies: &Path) -> bool {
    fs::read_dir(supplies).into_iter().flatten().flatten().any(|supply| {
        let says = |name: &str, value: &str| {
            fs::read_to_string(supply.path().join(name)).is_ok_and(|text| text.trim() == value)
        };
        // A wireless mouse has a battery too.
        says("type", "Battery") && says("status", "Discharging") && !says("scope", "Device")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_machines_own_battery_counts() {
        let supplies = tempfile::tempdir().unwrap();
        let supply = |name: &str, status: &str, scope: &str| {
            let folder = supplies.path().join(name);
            fs::create_dir_all(&folder).unwrap();
            for (file, text) in [("type", "Battery"), ("status", status), ("scope", scope)] {
                fs::write(folder.join(file), format!("{text}\n")).unwrap();
            }
        };
        supply("mouse", "Discharging", "Device");
        supply("BAT0", "Charging", "System");
        assert!(!is_discharging(supplies.path()));
        supply("BAT0", "Discharging", "System");
        assert!(is_discharging(supplies.path()));
    }
}
