//! What is logged, and where.

use std::fs;

use super::hooks::{Chat, shop};
use crate::harness::{CENTS, CENTS_PROMPT, field};

#[test]
fn a_hook_logs_a_failure_without_any_text_to_the_bounded_file_that_doctor_names() {
    let shop = shop();
    let file = field(&shop.attempt(&["doctor"], ""), "log").to_owned();
    assert!(Chat::with_claude(&shop, "well").prompt(CENTS_PROMPT).text.contains(CENTS));
    assert!(!fs::exists(&file).unwrap(), "{:?}", fs::read_to_string(&file));

    fs::write(&file, "an old line\n".repeat(30_000)).unwrap();
    shop.settings("[recall]\ndeadline_ms = \"walrus\"\n");
    // `Chat` takes nothing but one JSON value on standard output, and nothing on standard error.
    Chat::with_claude(&shop, "one").prompt(CENTS_PROMPT);
    let log = fs::read_to_string(&file).unwrap();
    assert!(log.len() < 256 * 1024 && log.lines().last().unwrap().contains("WARN nothing recalled"));
    assert!(["walrus", "invoice", "cents"].iter().all(|text| !log.to_lowercase().contains(text)));

    fs::remove_file(&file).unwrap();
    Chat::with_claude(&shop.with("TACIT_LOG", "off"), "two").prompt(CENTS_PROMPT);
    assert!(!fs::exists(&file).unwrap());
    Chat::with_claude(&shop.with("TACIT_LOG", "debug"), "three").prompt(CENTS_PROMPT);
    assert!(fs::read_to_string(&file).unwrap().contains("config.toml"));
}

#[test]
fn a_server_logs_to_standard_error_and_a_command_only_when_asked() {
    let shop = shop();
    fs::write(shop.scratch("file"), "").unwrap();
    let shop = shop.with("TACIT_CACHE", shop.scratch("file/cache").to_str().unwrap());
    let logs = |level: &str, command: &str| {
        let output = shop.with("TACIT_LOG", level).run(&[command], "");
        assert!(!String::from_utf8_lossy(&output.stdout).contains("WARN"), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    };
    let failure = "WARN could not make the home or the cache: io.";
    for (level, command, is_logged) in
        [("", "mcp", true), ("off", "mcp", false), ("", "list", false), ("WARN", "list", true)]
    {
        assert_eq!(logs(level, command).contains(failure), is_logged, "{level} {command}");
    }
    assert!(logs("loud", "list").contains("TACIT_LOG is none of"));
}
