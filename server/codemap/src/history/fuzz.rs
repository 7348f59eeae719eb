//! Fuzzes the reading of git's output, with the input where a commit's author could put it.

use tacit_fuzz::Fuzzer;
use tacit_model::Lines;

use super::{
    corresponding, hunks,
    message::{Message, web_page},
    patch::Patch,
    repository::{commits_in, lines_in},
};

const IDS: [&str; 2] = ["4f2a9c1e7b3d5a6f8c0e1d2b3a4f5e6d7c8b9a01", "9a014f2a9c1e7b3d5a6f8c0e1d2b3a4f5e6d7c8b"];

#[test]
fn fuzz_no_file_disturbs_the_commits_or_lines_around_it() {
    let samples = ["diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n-let a = 1;\n+let a = 2;\n keep(a);\n"];
    let log = |patch: &str| {
        commits_in(IDS.map(|id| format!("\0{id}\0\0Ana\x001700000000\0Fix it\n\0\n{patch}")).concat().as_bytes())
    };
    let fuzzer =
        Fuzzer {
            name: "git's output", samples: &samples, pieces: "\0¦\r¦\r\t¦@@¦diff ¦+¦abcdef0 1 2", cases: 1000
        };
    fuzzer.run(log, |text, commits| {
        assert!(
            commits.iter().map(|commit| (commit.id.as_str(), commit.seconds)).eq(IDS.map(|id| (id, 1_700_000_000)))
        );
        let patch = Patch::read(text);
        assert!(patch.added.len() + patch.removed.len() <= text.len());

        let entry = |(line, number)| format!("{} 1 {number}\nsummary {}\n\t{line}\n", IDS[0], text.replace('\n', " "));
        let blamed = lines_in(text.split('\n').take(8).zip(1..).map(entry).collect::<String>().as_bytes());
        assert!(blamed.iter().map(|blamed| blamed.line).eq(1..=text.split('\n').take(8).count() as u32));

        let all = Lines { first: 1, last: u32::MAX };
        assert!(corresponding(samples[0], all, text).is_none_or(|lines| lines.last as usize <= text.lines().count()));
        assert_eq!(hunks(text, text), []);
        true
    });
}

#[test]
fn fuzz_commit_messages_and_remotes() {
    let samples = [
        "Retry once (#12)\n\n<!-- Say why -->\nThe gateway drops a call.\n\nFixes #7, PAY-31\nSigned-off-by: Test\n",
        "Revert it\n\nThis reverts commit 4f2a9c1e.\nSee https://github.com/shop/pay/pull/9\n",
        "https://me:walrus@github.com/shop/pay.git",
    ];
    let read = |text: &str| Message::read(text, Some("https://github.com/shop/pay"));
    Fuzzer {
        name: "commit messages", samples: &samples, pieces: "<!--¦-->¦#1 ¦gh-¦@¦://¦a/b#2¦* ", cases: 1000
    }
    .run(read, |text, message| {
        assert!(!message.subject.contains('\n') && message.body.len() <= text.len() && message.links.len() <= 4);
        let urls = message.links.into_iter().filter_map(|link| link.url).chain(web_page(text));
        for url in urls {
            assert!(url.starts_with("http") && url.chars().all(|c| c.is_ascii_alphanumeric() || ":/._-".contains(c)));
        }
        true
    });
}
