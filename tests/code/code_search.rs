//! Finding code by symbol, words and meaning, alone and beside knowledge.

use crate::harness::{BILLING, CENTS, Checkout, column, field};

const SESSION: &str = "/** Swaps an expired credential for a new one. */
export function refreshAccessToken(id: string) {
  return post('/oauth', id);
}
";

fn paths(checkout: &Checkout, arguments: &[&str]) -> Vec<String> {
    column(&checkout.ask(&[&["search"], arguments].concat()), "path").into_iter().map(str::to_owned).collect()
}

#[test]
fn a_definition_leads_its_uses_its_tests_and_generated_copies() {
    let shop = Checkout::lexical(&[
        ("web/session.ts", SESSION),
        ("web/app.ts", "refreshAccessToken(a);\nrefreshAccessToken(b);\nrefreshAccessToken(c);\n"),
        ("web/app.test.ts", "refreshAccessToken(a);\nrefreshAccessToken(b);\nrefreshAccessToken(c);\n"),
        ("web/api.ts", "// @generated\nrefreshAccessToken(a);\nrefreshAccessToken(b);\nrefreshAccessToken(c);\n"),
    ]);
    let in_order = ["web/session.ts", "web/app.ts", "web/app.test.ts", "web/api.ts"];
    assert_eq!(paths(&shop, &["--in", "code", "refreshAccessToken"]), in_order);
    assert_eq!(paths(&shop, &["refresh access token"])[0], "web/session.ts");
    let first = &shop.ask(&["search", "refreshAccessToken"])["items"][0];
    assert_eq!((field(first, "symbol"), first["line"].as_u64()), ("refreshAccessToken", Some(2)));
    assert!(field(first, "snippet").starts_with("export function refreshAccessToken(id: string) {\n  return"));
    assert_eq!(shop.ask(&["read", field(first, "address")])["text"], SESSION);
}

#[test]
fn a_dotted_name_a_path_word_and_plain_text_are_found() {
    let shop = Checkout::lexical(&[
        ("src/billing.rs", BILLING),
        ("src/cart.rs", "impl Cart {\n    fn total(&self) {}\n}\n"),
        ("ops/deploy.yaml", "replicas: 3 # 连接池\n"),
    ]);
    assert_eq!(shop.ask(&["search", "Invoice::total"])["items"][0]["symbol"], "Invoice.total");
    assert_eq!(shop.ask(&["search", "Cart.total()"])["items"][0]["symbol"], "Cart.total");
    for query in ["deploy", "replicas", "连接"] {
        assert_eq!(paths(&shop, &[query]), ["ops/deploy.yaml"]);
    }
    assert!(paths(&shop, &["\"unclosed AND * ( title:"]).is_empty());
}

#[test]
fn a_search_keeps_to_a_folder_wherever_it_is_run() {
    let shop =
        Checkout::lexical(&[("a/x.py", "walrus = 1\n"), ("ab/x.py", "walrus = 2\n"), ("shop/x.py", "walrus = 3\n")]);
    for within in ["code/a", "code/shop/a", "code/a/x.py"] {
        assert_eq!(paths(&shop, &["--in", within, "walrus"]), ["a/x.py"]);
    }
    assert_eq!(paths(&shop, &["--in", "code/shop/shop", "walrus"]), ["shop/x.py"]);
    assert_eq!(paths(&shop.at(shop.root.join("ab")), &["walrus"]).len(), 3);
    assert_eq!(paths(&shop, &["--file", "shop/x.py", "walrus"])[0], "shop/x.py");
    shop.refused("not-found", &["search", "--in", "code/missing", "walrus"]);
}

#[test]
fn one_file_does_not_fill_the_list() {
    let function = |n| format!("def walrus_{n}():\n{}", "    feed(walrus)\n".repeat(30));
    let shop = Checkout::lexical(&[("zoo.py", &(0..9).map(function).collect::<String>()), ("sea.py", "x = walrus\n")]);
    let found = paths(&shop, &["walrus"]);
    assert!(found.len() == 4 && found.contains(&"sea.py".to_owned()), "{found:?}");
}

#[test]
fn meaning_finds_code_and_a_saved_file_without_another_index() {
    let shop = Checkout::new(&[("src/billing.rs", BILLING), ("web/session.ts", SESSION)]);
    assert_eq!(shop.ask(&["index"])["mode"], "hybrid");
    assert_eq!(shop.ask(&["status"])["code"]["unembedded"], 0);
    assert_eq!(paths(&shop, &["--in", "code", "renew login"])[0], "web/session.ts");
    shop.write("web/thumbs.py", "def shrink_photo(photo, width):\n    return photo.scaled(width)\n");
    assert_eq!(paths(&shop, &["--in", "code", "resize an image"])[0], "web/thumbs.py");
    assert_eq!(shop.git(&["status", "--porcelain"]), "?? web/thumbs.py\n");
}

#[test]
fn the_best_hits_are_judged_by_their_own_meaning_before_the_index_is_embedded() {
    let function = |name: &str, body: &str| format!("def {name}(item):\n{}\n", format!("    {body}\n").repeat(40));
    let filler: String =
        (0..320).map(|n| function(&format!("step{n}"), &format!("ledger.count({n}, 'x', 'y')"))).collect();
    let tasks =
        function("first", "item.queue.drain(); item.mail.send()") + &function("second", "item.photo.shrink(width)");
    let shop = Checkout::new(&[("steps.py", &filler), ("tasks.py", &tasks)]);
    let early = shop.ask(&["search", "--in", "code", "--limit", "1", "resize the image of an item"]);
    assert!(shop.ask(&["status"])["code"]["unembedded"].as_u64() > Some(300));
    assert_eq!(column(&early, "symbol"), ["second"]);
}

#[test]
fn many_fair_matches_in_code_do_not_bury_a_note() {
    let shop = Checkout::new(&[]);
    (0..12).for_each(|n| shop.write(&format!("ui/box{n}.css"), format!(".box{n} {{ corner: round }}\n")));
    let note = shop.ask(&["remember", CENTS]);
    let found = shop.ask(&["search", "money rounding"]);
    assert!(column(&found, "id")[..5].contains(&field(&note, "id")), "{found}");
    assert!(column(&found, "kind").contains(&"code"));
}

#[test]
fn a_secret_in_source_is_never_shown_and_code_can_be_kept_from_agents() {
    let token = format!("ghp_{}", "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL2oR4");
    let shop = Checkout::lexical(&[("ci.py", &format!("DEPLOY_TOKEN = \"{token}\"\n"))]);
    for command in [&["search", "DEPLOY_TOKEN"][..], &["read", "code/ci.py"], &["list", "code/ci.py"], &["map"]] {
        let answer = shop.ask(command).to_string();
        assert!(answer.contains("DEPLOY_TOKEN") && !answer.contains(&token), "{answer}");
    }
    shop.settings("[disclose]\nfolders = [\"memories\"]\n");
    let agent = shop.as_agent();
    assert!(paths(&agent, &["DEPLOY_TOKEN"]).is_empty());
    agent.refused("not-found", &["read", "code/ci.py"]);
    agent.refused("not-found", &["map"]);
    assert!(agent.ask(&["status"])["code"].is_null());
}

#[test]
fn no_secret_in_source_stays_in_the_cache() {
    let password = ["otter", "4471", "heron"].concat();
    let source =
        format!("\"\"\"Log in with password: {password}\"\"\"\ndef connect(password=\"{password}\"):\n    pass\n");
    let shop = Checkout::lexical(&[("db.py", &source), ("logins.txt", &format!("user,password\nana,{password}\n"))]);
    shop.ask(&["index"]);
    let index =
        shop.files_holding("connect").into_iter().find(|file| file.to_string_lossy().contains("files.sqlite")).unwrap();
    let earlier = index.parent().unwrap().with_file_name("code-2");
    std::fs::create_dir(&earlier).unwrap();
    std::fs::write(earlier.join("files.sqlite"), &password).unwrap();
    assert_eq!(paths(&shop, &["connect"]), ["db.py"]);
    assert!(paths(&shop, &[&password]).is_empty() && paths(&shop, &["heron"]).is_empty());
    assert!(shop.files_holding(&password).iter().all(|file| file.starts_with(&shop.root)));
}

#[test]
fn a_private_key_in_source_is_not_indexed_and_later_lines_keep_their_numbers() {
    let key = format!("-----BEGIN RSA {}-----\n{}", "PRIVATE KEY", format!("{}\n", "Qw3r".repeat(16)).repeat(40));
    let shop = Checkout::lexical(&[("keys.py", &format!("KEY = \"\"\"{key}\"\"\"\nwalrus = 1\n"))]);
    assert_eq!(shop.ask(&["search", "walrus"])["items"][0]["line"], 43);
    assert!(shop.files_holding("Qw3rQw3r").iter().all(|file| file.starts_with(&shop.root)));
}

#[test]
fn a_query_with_no_word_of_the_code_finds_only_what_is_near_in_meaning() {
    let readme = "# Shop\n\nA small web shop that sells things and sends invoices.\n";
    let shop = Checkout::new(&[("README.md", "# test\n"), ("web/README.md", readme)]);
    let found = |query| column(&shop.ask(&["search", query]), "path").join(" ");
    assert_eq!([found("banana"), found("banana smoothie"), found("online store")], ["", "", "web/README.md"]);
}
