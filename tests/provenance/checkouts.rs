//! The same answers whatever git's settings and the kind of checkout, and git's reason where there can be none.

use std::fs;

use serde_json::Value;

use crate::{
    harness::{Checkout, column, field, files_below},
    lsp_client::Editor,
};

const TOTAL: &str = "def total(items):\n    return sum(items)\n";
const CLAMP: &str = "Clamp totals at zéro";
const PLACE: &str = "pay/sum.py#total";
const NOTE: &str = "Totals are whole cents. Floats drifted by a cent in the spring audit.";

fn shop() -> Checkout {
    let shop = Checkout::lexical(&[
        ("pay/sum.py", TOTAL),
        ("pay/old.py", "def round_cents(amount):\n    return int(amount * 100)\n"),
        ("web/page.py", "def page():\n    return 1\n"),
        ("AGENTS.md", "Round with `round_cents` from `pay/old.py`.\n"),
    ]);
    shop.write("pay/sum.py", TOTAL.replace("sum(items)", "max(sum(items), 0)"));
    shop.commit(&format!("{CLAMP}\n\nThe gateway rejects a negative charge, so a large coupon must stop at zero."));
    shop.ask(&["remember", NOTE, "--anchor", PLACE, "--anchor", "pay", "--anchor", "pay/sum.py:2-2"]);
    shop.commit("Note it");
    shop
}

fn clone(shop: &Checkout, name: &str, options: &[&str]) -> Checkout {
    let (clone, from) = (shop.at(shop.scratch(name)), shop.root.to_str().unwrap());
    shop.git(&["config", "uploadpack.allowFilter", "true"]);
    shop.git(&[&["clone", "-q", "--no-local"], options, &[from, clone.root.to_str().unwrap()]].concat());
    clone
}

fn has_clamp(checkout: &Checkout, place: &str) -> bool {
    column(&checkout.ask(&["why", place]), "title").contains(&CLAMP)
}

fn states(checkout: &Checkout) -> Vec<String> {
    let checked: Value = serde_json::from_slice(&checkout.run(&["check", "--format", "json"], "").stdout).unwrap();
    let state = |anchor: &Value| format!("{} {}", field(anchor, "state"), field(anchor, "path"));
    checked["anchors"].as_array().unwrap().iter().map(state).collect()
}

#[test]
fn no_setting_or_variable_of_git_changes_an_answer() {
    let shop = shop();
    shop.git(&["mv", "pay", "billing"]);
    shop.write("billing/old.py", "def to_cents(amount):\n    return int(amount * 100)\n");
    shop.commit("Rename the folder");
    shop.git(&["notes", "add", "-m", "A note of git's own, because it can.", "HEAD~2"]);
    shop.write("billing/sum.py", TOTAL.replace("sum(items)", "max(sum(items), 1)"));
    let answers = |checkout: &Checkout| {
        let questions = ["why billing/sum.py#total", "why billing/sum.py", "why billing", "why --diff HEAD~3", "check"];
        questions.map(|question| {
            let output = checkout.run(&question.split(' ').collect::<Vec<_>>(), "");
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
        })
    };
    let plain = answers(&shop);
    assert!(
        plain[0].contains(CLAMP) && plain[3].contains("spring audit") && plain[4].contains("round_cents"),
        "{plain:#?}"
    );

    let user = shop.at(shop.scratch("user"));
    user.write("attributes", "* -diff\n");
    user.write("mailmap", "Someone Else <test@example.com>\n");
    let hostile = "[color]\nui=always\ndiff=always\ngrep=always\n[core]\nquotePath=true\nabbrev=4\npager=false\n\
        attributesFile=~/attributes\nbigFileThreshold=1\n[pager]\nlog=false\n[diff]\nnoprefix=true\nmnemonicPrefix=true\n\
        renames=false\nrenameLimit=1\ncontext=9\ninterHunkContext=9\nalgorithm=patience\norderFile=missing\nexternal=false\n\
        relative=true\nautoRefreshIndex=false\nsuppressBlankEmpty=true\n[log]\nshowRoot=false\nfollow=true\ndecorate=full\n\
        showSignature=true\ndate=relative\nabbrevCommit=true\n[format]\npretty=oneline\n[blame]\nignoreRevsFile=missing\n\
        showRoot=true\nblankBoundary=true\nmarkIgnoredLines=true\ncoloring=highlightRecent\n[grep]\npatternType=perl\n\
        lineNumber=true\ncolumn=true\n[i18n]\nlogOutputEncoding=UTF-16\n[mailmap]\nfile=~/mailmap\n[notes]\ndisplayRef=*\n";
    shop.write(".git/config", shop.read(".git/config") + hostile);
    let variables = [
        ("TACIT_CACHE", shop.scratch("other-cache").to_str().unwrap().to_owned()),
        ("GIT_DIFF_OPTS", "-u9".to_owned()),
        ("GIT_GLOB_PATHSPECS", "1".to_owned()),
        ("GIT_OBJECT_DIRECTORY", "missing".to_owned()),
        ("GIT_DIR", "missing".to_owned()),
        ("GIT_TRACE", "1".to_owned()),
    ];
    assert_eq!(answers(&variables.iter().fold(shop.clone(), |shop, (name, value)| shop.with(name, value))), plain);
}

#[test]
fn a_git_that_fails_is_quoted_by_every_front_and_its_failure_is_not_kept() {
    let shop = shop();
    let refused = shop.with("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    for (broken, reason) in [(&refused, "dubious ownership"), (&shop.with("PATH", ""), "cannot run git")] {
        for question in [&["why", PLACE][..], &["why", "--diff"], &["check"], &["doctor"]] {
            let output = broken.run(question, "");
            let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            assert!(said.contains(reason), "{question:?}: {said}");
        }
    }
    let mut editor = Editor::start(&refused);
    editor.open("pay/sum.py", &shop.read("pay/sum.py"));
    // A hover never waits for git, so it has the answer only once the background has.
    let started = std::time::Instant::now();
    while !editor.hover("pay/sum.py", 0, 5).contains("dubious ownership") {
        assert!(started.elapsed().as_secs() < 120, "the hover never gave git's reason");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert!(has_clamp(&shop, PLACE));
    assert_eq!(shop.ask(&["why", PLACE])["notice"], Value::Null);

    files_below(&shop.root.join(".git/objects")).iter().for_each(|file| fs::remove_file(file).unwrap());
    assert!(field(&shop.ask(&["why", "web/page.py"]), "notice").starts_with("Git failed"));
    assert!(shop.text(&["check"]).contains("Git failed"));
    fs::remove_file(shop.root.join(".git/HEAD")).unwrap();
    assert!(field(&shop.ask(&["why", "web/page.py"]), "notice").starts_with("Git failed"));
}

#[test]
fn a_new_file_and_a_repository_without_commits_are_no_failures() {
    let shop = shop();
    shop.write("new.py", TOTAL);
    for branch in ["unborn", "other"] {
        for question in [&["why", "new.py#total"][..], &["why", "new.py"], &["check"]] {
            assert_eq!(shop.ask(question)["notice"], Value::Null, "{question:?}");
        }
        shop.git(&["checkout", "-q", "--orphan", branch]);
    }
}

#[test]
fn a_partial_or_shallow_clone_says_what_it_lacks_until_it_has_it() {
    let shop = shop();
    let partial = clone(&shop, "partial", &["--filter=blob:none"]);
    assert!(field(&partial.ask(&["why", PLACE]), "notice").contains("partial"));
    assert!(has_clamp(&partial, "pay/sum.py"));
    partial.git(&["fetch", "-q", "--refetch", "--no-filter"]);
    assert!(has_clamp(&partial, PLACE));

    let shallow = clone(&shop, "shallow", &["--depth=1"]);
    for question in [&["why", PLACE][..], &["check"]] {
        assert!(field(&shallow.ask(question), "notice").contains("shallow"));
    }
    shallow.git(&["fetch", "-q", "--unshallow"]);
    assert!(has_clamp(&shallow, PLACE));
}

#[test]
fn code_outside_a_sparse_checkout_is_not_gone() {
    let shop = shop();
    for (name, options) in [("sparse", &["--sparse"][..]), ("both", &["--sparse", "--filter=blob:none"])] {
        let sparse = clone(&shop, name, options);
        assert!(field(&sparse.ask(&["check"]), "notice").contains("sparse"));
        sparse.git(&["sparse-checkout", "set", ".tacit", "web"]);
        assert_eq!(sparse.ask(&["check"])["problems"], serde_json::json!([]));
    }
    let sparse = shop.at(shop.scratch("sparse"));
    assert_eq!(states(&sparse), states(&shop));
    assert!(has_clamp(&sparse, PLACE));
    shop.git(&["mv", "pay", "billing"]);
    shop.commit("Rename the folder");
    sparse.git(&["pull", "-q"]);
    assert_eq!(states(&sparse), ["moved billing/sum.py", "moved billing", "moved billing/sum.py"]);
}

#[test]
fn an_adr_whose_status_is_unknown_is_named_and_not_given_to_agents() {
    let adr = "# 7. Use floats\n\n## Status\n\nParked\n\n## Decision\n\n`total` in `pay/sum.py` adds floats.\n";
    let shop = Checkout::lexical(&[("pay/sum.py", TOTAL), ("docs/adr/0007-floats.md", adr)]);
    assert!(!shop.as_agent().text(&["why", PLACE]).contains("Use floats"));
    let hint = &shop.ask(&["check"])["hints"][0];
    assert_eq!((field(hint, "rule"), hint["line"].as_u64()), ("unknown-status", Some(5)));
}
