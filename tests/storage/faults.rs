//! Races, kills and damage: nothing acknowledged is lost.

use std::{fs, thread, time::Instant};

use serde_json::Value;

use crate::harness::{CENTS, CENTS_PROMPT, Checkout, column, field, files_below};

fn at_once(count: usize, work: impl Fn(usize) -> Value + Sync) -> Vec<Value> {
    thread::scope(|scope| {
        let work = &work;
        let workers: Vec<_> = (0..count).map(|n| scope.spawn(move || work(n))).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).collect()
    })
}

#[test]
fn first_writers_share_one_project_and_one_rival_edit_wins() {
    let shop = Checkout::lexical(&[]);
    let kept = at_once(8, |n| {
        shop.ask(&["remember", "--scope", if n % 2 == 0 { "main" } else { "personal" }, &format!("Note {n}.")])
    });
    assert_eq!(column(&shop.ask(&["list", "memories/facts"]), "id").len(), 8);
    let (id, revision) = (field(&kept[0], "id"), field(&kept[0], "revision"));
    let edits =
        at_once(8, |n| shop.attempt(&["memory", "edit", id, &format!("Edit {n}."), "--revision", revision], ""));
    let (lost, won): (Vec<_>, Vec<_>) = edits.iter().partition(|edit| edit["error"]["code"] == "conflict");
    assert_eq!((lost.len(), &shop.ask(&["read", id])["revision"]), (7, &won[0]["revision"]));
}

#[test]
fn a_kill_at_any_moment_loses_no_acknowledged_note() {
    let shop = Checkout::lexical(&[]);
    let started = Instant::now();
    let mut kept = vec![shop.ask(&["remember", "The first note."])];
    let usual = started.elapsed();
    for n in 0..30 {
        let mut writer = shop.command(&["remember", "--json", &format!("Note {n}.")]).spawn().unwrap();
        thread::sleep(usual * n / 25);
        writer.kill().unwrap();
        kept.extend(serde_json::from_slice::<Value>(&writer.wait_with_output().unwrap().stdout));
    }
    kept.push(shop.ask(&["remember", "The last note."]));
    let listed = shop.ask(&["list", "memories/facts"]);
    assert!(kept.iter().all(|note| column(&listed, "id").contains(&field(note, "id"))));
    assert_eq!(shop.ask(&["check"])["problems"], serde_json::json!([]));
    assert!(shop.git(&["status", "--porcelain", "-uall"]).lines().all(|line| line.ends_with(".md")));
}

#[test]
fn a_damaged_deleted_or_unwritable_cache_changes_no_answer() {
    let shop = Checkout::new(&[]);
    let kept = shop.ask(&["remember", CENTS]);
    let cache = shop.scratch("cache");
    let garble = |from: fn(usize) -> usize| {
        for file in files_below(&cache) {
            let mut bytes = fs::read(&file).unwrap();
            let start = from(bytes.len());
            bytes[start..].iter_mut().enumerate().for_each(|(n, byte)| *byte = (n * 31 % 251) as u8);
            fs::write(file, bytes).unwrap();
        }
    };
    let faults: [&dyn Fn(); 4] =
        [&|| garble(|_| 0), &|| garble(|length| length / 2), &|| fs::remove_dir_all(&cache).unwrap(), &|| {
            fs::remove_dir_all(&cache).and_then(|()| fs::write(&cache, "a file in the folder's place")).unwrap()
        }];
    for (n, fault) in faults.iter().enumerate() {
        shop.ask(&["index"]);
        fault();
        assert!(shop.prompt_hook(&n.to_string(), CENTS_PROMPT).contains(CENTS), "fault {n}");
        assert_eq!(
            column(&shop.ask(&["search", "--in", "memories", "money"]), "id"),
            [field(&kept, "id")],
            "fault {n}"
        );
    }
}

#[test]
fn an_unwritable_home_costs_only_private_writes() {
    let shop = Checkout::lexical(&[]);
    fs::write(shop.scratch("file"), "").unwrap();
    let sandboxed = shop.with("TACIT_HOME", shop.scratch("file/home").to_str().unwrap());
    let kept = sandboxed.ask(&["remember", CENTS]);
    assert_eq!(sandboxed.ask(&["read", field(&kept, "address")])["text"], CENTS);
    sandboxed.refused("io", &["remember", "--scope", "personal", "Mine."]);
}

#[test]
fn notes_follow_the_branch_and_merge_cleanly() {
    let shop = Checkout::lexical(&[]);
    let titles = || column(&shop.ask(&["search", "--in", "memories", "called"]), "title").len();
    shop.git(&["checkout", "-qb", "side"]);
    shop.ask(&["remember", "The queue is called walrus."]);
    shop.commit("Side note");
    shop.git(&["checkout", "-q", "main"]);
    assert_eq!(titles(), 0);
    shop.ask(&["remember", "The ledger is called falcon."]);
    shop.commit("Main note");
    shop.git(&["merge", "-q", "side", "-m", "Merge"]);
    assert_eq!(titles(), 2);
}

#[test]
fn an_edit_that_keeps_size_and_time_is_noticed() {
    let path = ".tacit/memories/facts/a.md";
    let shop = Checkout::lexical(&[(path, "The port is 1111.")]);
    shop.ask(&["index"]);
    let modified = shop.root.join(path).metadata().unwrap().modified().unwrap();
    shop.write(path, "The port is 2222.");
    fs::File::options().write(true).open(shop.root.join(path)).unwrap().set_modified(modified).unwrap();
    assert_eq!(column(&shop.ask(&["list", "memories/facts"]), "abstract"), ["The port is 2222."]);
}

#[test]
fn after_a_pause_a_hook_finds_a_note_that_was_edited_in_place_among_many() {
    let shop = Checkout::lexical(&[]);
    let path = |number: usize| format!(".tacit/memories/facts/{number}.md");
    (0..600).for_each(|number| shop.write(&path(number), format!("Shelf {number} is oak.")));
    shop.commit("Keep the notes");
    shop.ask(&["index", "--lexical"]);
    for (number, name) in [(0, "walrus_tusk_length"), (599, "otter_whisker_count")] {
        shop.ask(&["list", "memories"]);
        shop.write(&path(number), format!("The {name} must stay below ninety."));
        let clocks = crate::harness::files_below(&shop.scratch("cache")).into_iter();
        for clock in clocks.filter(|file| file.extension().is_some_and(|ending| ending == "swept")) {
            let paused = std::time::SystemTime::now() - std::time::Duration::from_secs(31);
            fs::File::options().write(true).open(clock).unwrap().set_modified(paused).unwrap();
        }
        assert!(shop.prompt_hook(name, &format!("must the {name} stay below ninety?")).contains(name));
    }
}

#[test]
fn among_many_notes_a_hook_finds_a_new_one_in_a_subfolder_at_once() {
    let shop = Checkout::lexical(&[]);
    (0..600).for_each(|number| shop.write(&format!(".tacit/memories/facts/{number}.md"), format!("Shelf {number}.")));
    shop.commit("Keep the notes");
    for (folder, name) in [("facts/zoo/pool", "walrus_tusk_length"), ("ours", "otter_whisker_count")] {
        let folder = format!(".tacit/memories/{folder}");
        fs::create_dir_all(shop.root.join(&folder)).unwrap();
        shop.ask(&["index", "--lexical"]);
        let prompt = format!("must the {name} stay below ninety?");
        assert!(!shop.prompt_hook(&format!("before-{name}"), &prompt).contains(name));
        shop.write(&format!("{folder}/new.md"), format!("The {name} must stay below ninety."));
        assert!(shop.prompt_hook(name, &prompt).contains(name));
    }
}

#[test]
fn among_few_notes_a_hook_finds_an_edit_in_place_at_once() {
    let path = ".tacit/memories/facts/a.md";
    let shop = Checkout::lexical(&[(path, "The shelf is oak.")]);
    for name in ["walrus_tusk_length", "otter_whisker_count", "seal_flipper_width"] {
        shop.write(path, format!("The {name} must stay below ninety."));
        assert!(shop.prompt_hook(name, &format!("must the {name} stay below ninety?")).contains(name));
    }
}
