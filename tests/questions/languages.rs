//! Text that the built-in model cannot read is judged by its words.

use serde_json::json;

use crate::{
    harness::{CENTS, Checkout, column, field},
    loopback::{Reply, Server},
};

/// A note, a prompt that it answers, one that it does not, and an acknowledgement.
const LANGUAGES: [[&str; 4]; 10] = [
    ["日志每周轮换一次并保留九十天", "日志要保留多久？", "今天晚上吃什么比较好", "好的，继续吧"],
    ["部署之前必须先运行 alembic 数据库迁移", "帮我跑一下 alembic 迁移", "把 README 里的错别字改一下", "行，就这么办"],
    [
        "キャッシュの有効期限は五分です",
        "キャッシュの有効期限を教えて",
        "ログイン画面のボタンを青にして",
        "はい、お願いします",
    ],
    [
        "결제 서비스는 재시도를 세 번 합니다",
        "결제 재시도는 몇 번 하나요?",
        "로그인 페이지 버튼 색상을 바꿔줘",
        "네, 계속해 주세요",
    ],
    [
        "Перед выкладкой нужно запускать миграции базы",
        "Когда запускается миграция базы?",
        "Какая завтра будет погода",
        "да, продолжай",
    ],
    ["ต้องสำรองฐานข้อมูลทุกคืนก่อนเที่ยงคืน", "สำรองฐานข้อมูลเมื่อไหร่", "เปลี่ยนสีปุ่มเข้าสู่ระบบเป็นสีน้ำเงิน", "โอเค ทำต่อเลย"],
    ["يتم حفظ الفواتير لمدة عشر سنوات", "ما هي مدة حفظ الفواتير؟", "غير لون الزر إلى الأزرق", "نعم، تابع"],
    [
        "Οι πληρωμές επαναλαμβάνονται τρεις φορές",
        "Πόσες φορές επαναλαμβάνεται η πληρωμή;",
        "Άλλαξε το χρώμα του κουμπιού",
        "ναι, συνέχισε",
    ],
    [
        "भुगतान विफल होने पर तीन बार प्रयास होता है",
        "भुगतान विफल हो तो क्या होता है?",
        "बटन का रंग नीला कर दो",
        "ठीक है, जारी रखें",
    ],
    [
        "Die Rechnungen werden für zehn Jahre im Archiv aufbewahrt",
        "Wie lange werden die Rechnungen aufbewahrt?",
        "Wie wird das Wetter am Wochenende?",
        "ja, mach weiter",
    ],
];

fn with_notes<'a>(notes: impl IntoIterator<Item = &'a str>) -> Checkout {
    let shop = Checkout::new(&[]);
    for (n, note) in notes.into_iter().enumerate() {
        shop.write(&format!(".tacit/memories/facts/{n}.md"), format!("---\nid: n{n}\n---\n{note}"));
    }
    shop
}

fn recalled(shop: &Checkout, prompt: &str) -> String {
    column(&shop.ask(&["recall", prompt]), "id").join(" ")
}

#[test]
fn each_language_recalls_its_note_and_nothing_else() {
    let shop = with_notes(LANGUAGES.map(|[note, ..]| note).into_iter().chain([CENTS]));
    let found = LANGUAGES.map(|[_, prompts @ ..]| prompts.map(|prompt| recalled(&shop, prompt)));
    assert_eq!(found, std::array::from_fn(|n| [format!("n{n}"), String::new(), String::new()]));
    assert_eq!(recalled(&shop, "为什么 invoice amounts 不能用浮点数来保存和计算"), "n10");
    for (phrase, wanted) in [("保留九十天", "n0"), ("有効期限", "n2"), ("миграции базы", "n4"), ("ฐานข้อมูล", "n5")]
    {
        assert_eq!(recalled(&shop, phrase), wanted);
        assert_eq!(column(&shop.ask(&["search", "--in", "memories", phrase]), "id")[0], wanted);
    }
    let nothing = shop.ask(&["search", "--in", "memories", "погода"]);
    assert!(column(&nothing, "id").is_empty() && field(&nothing, "notice").contains("cannot read"));
}

#[test]
fn one_character_is_found_wherever_it_stands() {
    let shop = with_notes(["锁会超时", "连接池不能太大", "先释放锁"]);
    let found = |query| column(&shop.ask(&["search", query, "--in", "memories"]), "title").len();
    assert_eq!(["锁", "池", "猫"].map(found), [2, 1, 0]);
}

#[test]
fn only_the_same_words_are_a_twin_or_merge() {
    let shop = with_notes(["订单退款需要财务审批", "队列积压时触发告警", "搜索索引每晚重建", "订单退款不需要财务审批"]);
    assert!(shop.ask(&["remember", "图片压缩采用异步任务"])["twin"].is_null());
    assert!(!shop.ask(&["remember", "搜索索引每晚重建。"])["twin"].is_null());
    let groups = shop.ask(&["memory", "merge", "--threshold", "0.5"])["groups"].take();
    assert_eq!((groups.as_array().unwrap().len(), groups[0]["retired"].as_array().unwrap().len()), (1, 1));
    assert!(field(&groups[0]["kept"], "title").starts_with("搜索索引"));
}

#[test]
fn a_model_that_reads_a_language_is_trusted_with_it() {
    // Each text points its own way, but for those that this model takes to mean the same.
    let server = Server::start(|request| {
        let text = request.json()["input"].as_str().unwrap().to_owned();
        let topics = [["Врач", "Доктор"], ["выкладкой", "релизом"], ["轮换", "晚上"]];
        let topic = topics.iter().find(|words| words.iter().any(|word| text.contains(word)));
        let seed = topic.map_or(text.as_str(), |words| words[0]);
        let bits = |n: usize| tacit_model::Digest::of(format!("{seed}{n}")).short().bytes().map(u32::from).sum::<u32>();
        let vector: Vec<f32> = (0..256).map(|n| if bits(n) % 2 == 0 { 1.0 } else { -1.0 }).collect();
        Reply::json(200, &json!({"data": [{"embedding": vector}]}))
    });
    let shop = with_notes([LANGUAGES[4][0], LANGUAGES[0][0]]);
    shop.ask(&["model", "embedder", "openai", "--base-url", &server.url(), "--model", "m"]);
    assert_eq!(recalled(&shop, "Что сделать с релизом?"), "n0");
    // It failed the trial in Chinese, so its cosine counts for nothing there.
    assert_eq!(recalled(&shop, LANGUAGES[0][2]), "");
}

#[test]
fn a_bare_reply_gives_way_to_a_later_record_in_any_language() {
    let shop = Checkout::new(&[]);
    let question = "Jaki schemat numeracji faktur został wybrany dla sklepu?";
    let answer = "Niestety brakuje mi jakichkolwiek zapisków dotyczących wcześniejszych ustaleń w tej sprawie.";
    crate::kinds::chats::import(&shop, "a", "2026-03-02", &[(question, answer)]);
    assert_ne!(recalled(&shop, question), "");
    let record = shop.ask(&["remember", "Schemat numeracji faktur dla sklepu zaczyna się od nowa co rok."]);
    assert_eq!(recalled(&shop, question), field(&record, "id"));
}
