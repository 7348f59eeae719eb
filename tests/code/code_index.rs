//! What the code index takes in, and that it follows the work tree through edits, damage and other processes.

use std::{fs, time::Duration};

use serde_json::{Value, json};

use crate::harness::{BILLING, Checkout, column, field, files_below};

fn finds(checkout: &Checkout, word: &str) -> bool {
    !column(&checkout.ask(&["search", "--in", "code", word]), "path").is_empty()
}

#[test]
fn status_counts_what_is_indexed_and_says_why_the_rest_is_not() {
    let shop = Checkout::lexical(&[("src/billing.rs", BILLING), (".env", "WALRUS=1\n"), (".gitignore", "out/\n")]);
    shop.write("out/walrus.rs", "fn walrus() {}");
    shop.write("app.js", "walrus();".repeat(300));
    shop.write("blob", b"walrus\0\0\0\x01\x02\0\0\0");
    assert_eq!(
        (&shop.ask(&["index", "--lexical"])["files"], &shop.ask(&["index", "--rebuild"])["symbols"]),
        (&json!(3), &json!(4))
    );
    let code = &shop.ask(&["status"])["code"];
    assert_eq!(code["languages"], json!({"Rust": 1}));
    let skipped = |path: &str| json!({"count": 1, "examples": [path]});
    assert_eq!(
        code["skipped"],
        json!({"binary": skipped("blob"), "credentials": skipped(".env"), "minified": skipped("app.js")})
    );
    assert!(shop.text(&["status"]).contains("1 credentials: .env"));
    assert!(!finds(&shop, "walrus"));
    assert!(field(&shop.refused("not-found", &["read", "code/.env"]), "message").contains("credentials"));
}

#[test]
fn settings_are_changed_by_a_person_and_take_effect_at_once() {
    let shop = Checkout::lexical(&[("docs/a.md", "walrus\n"), ("big.sql", &"falcon\n".repeat(400))]);
    shop.write(".tacit/config.toml", "# Ours.\n[index]\nexclude = \"*.snap\" # Noise.\n");
    assert!(finds(&shop, "walrus") && finds(&shop, "falcon"));
    let changed = shop.ask(&["index", "settings", "--exclude", "docs/", "--max-file-kib", "1"]);
    assert_eq!(changed, json!({"include": [], "exclude": ["*.snap", "docs/"], "max_file_kib": 1}));
    assert_eq!(shop.ask(&["status"])["code"]["settings"], changed);
    assert!(shop.read(".tacit/config.toml").contains("exclude = [\"*.snap\", \"docs/\"] # Noise."));
    assert!(!finds(&shop, "walrus") && !finds(&shop, "falcon"));
    shop.ask(&["index", "settings", "--remove", "docs/"]);
    assert!(finds(&shop, "walrus"));
    shop.ask(&["index", "settings", "--reset", "--include", "*.sql"]);
    assert!(!finds(&shop, "walrus") && finds(&shop, "falcon"));

    shop.refused("invalid", &["index", "settings", "--exclude", "{a"]);
    shop.refused("invalid", &["index", "settings", "--max-file-kib", "0"]);
    shop.refused("not-found", &["index", "settings", "--remove", "docs/"]);
    shop.as_agent().refused("forbidden", &["index", "settings", "--reset"]);
}

#[test]
fn broken_settings_are_named_and_index_nothing() {
    let shop = Checkout::lexical(&[("a.py", "walrus = 1\n"), (".tacit/config.toml", "[index]\nexclude = 3\n")]);
    shop.write(".tacit/memories/facts/a.md", "The queue is called walrus.\n");
    shop.refused("malformed", &["index", "--lexical"]);
    assert_eq!(column(&shop.ask(&["search", "walrus"]), "kind"), ["fact"]);
    assert!(shop.text(&["status"]).contains("config.toml"));
    shop.ask(&["index", "settings", "--reset"]);
    assert!(finds(&shop, "walrus"));
}

#[test]
fn source_reads_alike_in_any_encoding() {
    let (shop, text) = (Checkout::lexical(&[]), "# Café.\n\ndef crème():\n    pass\n");
    shop.write("crlf.py", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    shop.write("latin.py", text.chars().map(|c| c as u8).collect::<Vec<_>>());
    shop.write("wide.py", format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let found = shop.ask(&["search", "crème"]);
    assert_eq!(column(&found, "symbol"), ["crème"; 3]);
    assert!(found["items"].as_array().unwrap().iter().all(|item| item["line"] == 3));
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let shop = Checkout::lexical(&[("a.py", "walrus = 1\n")]);
    let modified = shop.root.join("a.py").metadata().unwrap().modified().unwrap();
    assert!(finds(&shop, "walrus"));
    shop.write("a.py", "falcon = 1\n");
    fs::File::options().write(true).open(shop.root.join("a.py")).unwrap().set_modified(modified).unwrap();
    assert!(finds(&shop, "falcon") && !finds(&shop, "walrus"));
}

#[test]
fn after_random_changes_results_equal_those_of_a_fresh_index() {
    const WORDS: [&str; 5] = ["walrus", "falcon", "zebra", "otter", "heron"];
    let (shop, mut seed) = (Checkout::lexical(&[]), 7u64);
    let mut pick = |count: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize % count
    };
    let answer = |checkout: &Checkout| -> Value { checkout.ask(&["search", "--limit", "50", &WORDS.join(" ")]) };
    for step in 0..24 {
        let (path, other) = (format!("d{}/f{}.py", pick(2), pick(3)), format!("d{}/f{}.py", pick(2), pick(3)));
        // The file may not be there, which is no change.
        match pick(6) {
            0 => drop(fs::remove_file(shop.root.join(path))),
            1 => drop(fs::rename(shop.root.join(path), shop.root.join(other))),
            2 => shop.write(".gitignore", ["", "d0/", "f1.py"][pick(3)]),
            _ => shop.write(&path, format!("def {}():\n    {}({})\n", WORDS[pick(5)], WORDS[pick(5)], WORDS[pick(5)])),
        }
        let kept = answer(&shop);
        if step % 4 == 3 {
            let fresh = shop.with("TACIT_CACHE", shop.scratch(&format!("fresh{step}")).to_str().unwrap());
            assert_eq!(kept, answer(&fresh), "after step {step}");
        }
    }
}

#[test]
fn any_one_garbled_file_of_the_index_is_made_good() {
    let shop = Checkout::lexical(&[("a.py", "walrus = 1\n")]);
    assert!(finds(&shop, "walrus"));
    for ending in ["files.sqlite", "meta.json", ".managed.json", ".idx", ".term", ".fast", ".fieldnorm"] {
        let files = files_below(&shop.scratch("cache"));
        let victims: Vec<_> = files.iter().filter(|file| file.to_str().unwrap().ends_with(ending)).collect();
        assert!(!victims.is_empty(), "no {ending} in {files:?}");
        victims.into_iter().for_each(|file| fs::write(file, vec![0xa7; 5000]).unwrap());
        assert!(finds(&shop, "walrus"), "{ending}");
    }
    fs::remove_dir_all(shop.scratch("cache")).unwrap();
    assert!(finds(&shop, "walrus"));
}

#[test]
fn a_cache_that_cannot_be_written_still_answers_and_says_so() {
    let shop = Checkout::lexical(&[("a.py", "walrus = 1\n")]);
    fs::write(shop.scratch("file"), "").unwrap();
    let shop = shop.with("TACIT_CACHE", shop.scratch("file/cache").to_str().unwrap());
    assert!(finds(&shop, "walrus"));
    assert!(field(&shop.ask(&["index", "--lexical"]), "notice").contains("not saved"));
}

#[test]
fn private_folders_inside_the_checkout_are_not_code() {
    let shop = Checkout::lexical(&[("home/notes.md", "walrus\n")]);
    assert!(!finds(&shop.with("TACIT_HOME", shop.root.join("home").to_str().unwrap()), "walrus"));
}

#[test]
fn a_frozen_writer_keeps_nobody_from_a_current_answer() {
    let shop = Checkout::lexical(&[("a.py", "walrus = 1\n")]);
    assert!(finds(&shop, "walrus"));
    let lock = files_below(&shop.scratch("cache")).into_iter().find(|file| file.ends_with("write.lock")).unwrap();
    let _frozen = tacit_disk::Lock::acquire(&lock, Duration::ZERO).unwrap();
    assert_eq!(column(&shop.ask(&["list", "code/shop"]), "title"), ["README.md", "a.py"]);
    shop.write("a.py", "falcon = 1\n");
    assert!(finds(&shop, "falcon"));
    (0..120).for_each(|n| shop.write(&format!("branch/{n}.py"), format!("heron{n} = 1\n")));
    assert!(finds(&shop, "heron119"));
}

#[test]
fn processes_that_start_at_once_all_answer() {
    let shop = Checkout::lexical(&[("a.py", "walrus = 1\n")]);
    std::thread::scope(|scope| {
        for n in 0..4 {
            let shop = &shop;
            scope.spawn(move || {
                shop.write(&format!("b{n}.py"), format!("falcon{n} = 1\n"));
                assert!(finds(shop, &format!("falcon{n}")));
            });
        }
    });
    assert_eq!(shop.ask(&["index", "--lexical"])["files"], 6);
}

#[test]
fn another_versions_index_is_kept_until_it_has_long_been_unused() {
    let shop = Checkout::lexical(&[]);
    shop.ask(&["index"]);
    let lock = files_below(&shop.scratch("cache")).into_iter().find(|file| file.ends_with("write.lock")).unwrap();
    let (old, recent) = (lock.with_file_name("vectors-old.sqlite"), lock.parent().unwrap().with_file_name("code-0"));
    fs::File::create(&old).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    fs::create_dir(&recent).unwrap();
    shop.ask(&["index"]);
    assert!(!old.exists() && recent.exists());
}

#[test]
fn a_kill_at_any_moment_leaves_an_index_that_needs_no_cleanup() {
    let shop = Checkout::lexical(&[("a.py", "walrus = 1\n")]);
    assert!(finds(&shop, "walrus"));
    // Each round is killed once the update has made that many more files, unless it ends first.
    for round in 1..8 {
        shop.write("a.py", format!("falcon{round} = 1\n"));
        let before = files_below(&shop.scratch("cache"));
        let made = || files_below(&shop.scratch("cache")).iter().filter(|file| !before.contains(file)).count();
        let mut indexer = shop.command(&["index", "--lexical"]).spawn().unwrap();
        while indexer.try_wait().unwrap().is_none() && made() < 2 * round {
            std::thread::yield_now();
        }
        indexer.kill().unwrap();
        indexer.wait().unwrap();
        assert!(finds(&shop, &format!("falcon{round}")) && !finds(&shop, &format!("falcon{}", round - 1)));
    }
}
