//! Dead paths and symbols in the files that agents obey, and the many missing names that are not rot.

use crate::harness::{Checkout, field};

const RETRY: &str = "def retry_delay(attempt):\n    return min(2 ** attempt, 30)\n";

fn rot(shop: &Checkout) -> Vec<String> {
    let checked = shop.ask(&["check"]);
    let line = |found| {
        format!("{}:{} {} {}", field(found, "path"), found["line"], field(found, "message"), field(found, "hint"))
    };
    checked["problems"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn what_was_renamed_or_removed_is_named_with_its_new_name() {
    let adr = |status: &str| {
        format!(
            "# Retry\n\n## Status\n\n{status}\n\n## Context\n\n`ci/run` is slow.\n\n## Decision\n\nUse `pay/card.py`.\n"
        )
    };
    let shop = Checkout::lexical(&[
        ("pay/retry.py", RETRY),
        ("pay/card.py", "CARD = 1\n"),
        ("ci/run", "exit\n"),
        ("AGENTS.md", "Call `retry_delay()`.\n\n```sh\n./ci/run --all\n```\n"),
        (".cursor/rules/pay.mdc", "Cards are in [`card.py`](mdc:pay/card.py), and refunds in `pay/refund.py`.\n"),
        ("docs/adr/0001-a.md", &adr("Accepted")),
        ("docs/adr/0002-b.md", &adr("Deprecated")),
    ]);
    assert_eq!(rot(&shop).len(), 1);
    shop.write("pay/retry.py", RETRY.replace("retry_delay", "pause_for"));
    shop.git(&["mv", "pay/card.py", "pay/cards.py"]);
    shop.git(&["rm", "-q", "ci/run"]);
    shop.commit("Refactor");
    let expected = [
        ".cursor/rules/pay.mdc:1 `pay/card.py` does not exist It is now `pay/cards.py`.",
        ".cursor/rules/pay.mdc:1 `pay/refund.py` does not exist Correct it or take it out: agents will look for it.",
        "AGENTS.md:1 `retry_delay` is no longer in the code It is now `pause_for`.",
        "AGENTS.md:4 `./ci/run` does not exist Correct it or take it out: agents will look for it.",
        "docs/adr/0001-a.md:13 `pay/card.py` does not exist It is now `pay/cards.py`.",
    ];
    assert_eq!(rot(&shop), expected);
    assert_eq!(shop.run(&["check"], "").status.code(), Some(1));
}

#[test]
fn a_name_is_checked_as_its_own_language_spells_it() {
    let code = [
        ("cart.rb", "def check_out!\n  pay(1)\nend\ndef has_items?\nend\n"),
        ("Till.php", "<?php namespace Shop; class CashTill { function addCoin() {} }"),
        ("pay.go", "package pay\nfunc (c *Card) ChargeNow() {}\n"),
        ("log.rs", "macro_rules! log_sale { () => {} }\n"),
        ("z/Guard.cs", "class Guard { void AgainstNull() {} }"),
    ];
    let names = "`check_out!` `has_items?` `Shop\\CashTill` `$till->addCoin()` `(*Card).ChargeNow` `log_sale!` \
                 `Guard.AgainstNull`\n";
    let users: Vec<String> = (0..250).map(|number| format!("use/U{number}.cs")).collect();
    let users = users.iter().map(|path| (path.as_str(), "class U { void F() { Guard.AgainstNull(); } }"));
    let shop = Checkout::lexical(&users.chain(code).chain([("AGENTS.md", names)]).collect::<Vec<_>>());
    assert_eq!(rot(&shop), [""; 0]);
    shop.git(&["rm", "-qr", "use", "z", "Till.php", "pay.go"]);
    shop.write("cart.rb", "def settle!\n  pay(1)\nend\n");
    shop.write("log.rs", "macro_rules! log_order { () => {} }\n");
    let found = rot(&shop).join("\n");
    let named: Vec<&str> = found.split('`').skip(1).step_by(2).collect();
    assert_eq!(
        named.join(" "),
        "check_out! settle! has_items? CashTill addCoin ChargeNow log_sale! log_order! AgainstNull"
    );
}

#[test]
fn examples_patterns_and_build_products_are_not_rot() {
    let instructions = "- Add a module, e.g. `pay/wallet.py`, or `pay/<name>.py`, `pay/*.py` or `pay/my_module.py`.\n\
        - Settings are in `pay/secret_settings.py`, and the bundle in `dist/app.js`.\n\
        - Import `pay/retry`, which `retry.py` defines, with `requests.get_adapter` and `snake_case`.\n\
        - Branch from `origin/main`. Send `application/json`. Read `~/.config/shop.toml` and Node.js.\n\
        - `pay/legacy.py` was removed. Never write `pay/helpers.py`.\n\
        - The shop repo has `pay/cart.py`. Follow the naming of `legacy.py`. Notes go in `.notes/today.md`.\n\
        - Refunds are in `pay/refund.py`. <!-- tacit-ignore -->\n\
        - The API's `server/routes.go` and `github.com/shop/pay` are elsewhere.\n";
    let shop = Checkout::lexical(&[
        ("src/pay/retry.py", RETRY),
        ("pay/legacy.py", "OLD = 1\n"),
        ("pay/card.py", "CARD = 1\n"),
        (".gitignore", "dist/\nsecret_settings.py\n"),
        (".notes/monday.md", "Rain.\n"),
        ("CLAUDE.md", instructions),
        ("tests/fixtures/AGENTS.md", "See `pay/refund.py`.\n"),
    ]);
    shop.git(&["rm", "-q", "pay/legacy.py"]);
    assert_eq!(rot(&shop), [""; 0]);
}

#[test]
fn what_an_adr_itself_says_was_removed_is_not_rot() {
    let adr = "# Cookies\n\n## Context\n\n`retry_delay` was slow.\n\n## Decision\n\nGuard it with `FORGIVE_COOKIES`.\n\n\
               Call `retry_delay`.\n\n## Changes\n\nThe `FORGIVE_COOKIES` toggle has been\nfully removed.\n";
    let shop = Checkout::lexical(&[("a.py", &format!("FORGIVE_COOKIES = True\n{RETRY}")), ("docs/adr/0001-a.md", adr)]);
    shop.write("a.py", "");
    shop.commit("Clear out");
    let found = rot(&shop);
    assert!(found.len() == 1 && found[0].contains("retry_delay"), "{found:?}");
}
