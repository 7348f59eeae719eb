//! Documents give their text in located sections, or a refusal that names its cause.

use std::{
    fs,
    io::{Cursor, Write},
    path::Path,
};

#[path = "documents/hidden.rs"]
mod hidden;

use tacit_extract::document::{Document, MAX_SECTIONS};
use tacit_model::Code;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/documents").join(name)).unwrap()
}

fn outline(name: &str, bytes: &[u8]) -> String {
    let document = Document::read(name, bytes, None).unwrap();
    let sections = document.sections.iter();
    let sections =
        sections.map(|section| format!("\n@{}\n{}", section.location.as_deref().unwrap_or("-"), section.text));
    format!("{}{}", document.title.as_deref().unwrap_or("-"), sections.collect::<String>())
}

fn outline_of(name: &str) -> String {
    outline(name, &fixture(name))
}

fn zipped(name: &str) -> Vec<u8> {
    let mut package = ZipWriter::new(Cursor::new(Vec::new()));
    package.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
    package.write_all(b"words").unwrap();
    package.finish().unwrap().into_inner()
}

#[test]
fn a_partly_scanned_pdf_gives_its_text_pages_and_its_invisible_layer() {
    let document = Document::read("a.pdf", &fixture("partly-scanned.pdf"), None).unwrap();
    assert_eq!((document.title.as_deref(), &document.unread_pages[..]), (Some("Operations runbook"), &[2][..]));
    let [first, third] = &document.sections[..] else { panic!("{document:?}") };
    assert!(
        first.location.as_deref() == Some("page 1") && first.text.contains("promote the replica in the west region")
    );
    assert!(
        third.location.as_deref() == Some("page 3") && third.text.starts_with("Backups are kept for thirty-five days")
    );
}

#[test]
fn fonts_with_only_a_standard_character_map_are_read() {
    assert_eq!(outline_of("standard-fonts.pdf"), "-\n@page 1\n金额以分为单位\n@page 2\n金額は整数で保存する");
}

#[test]
fn a_text_is_cut_at_its_headings() {
    insta::assert_snapshot!(outline_of("guide.docx"), @r"
    Release guide
    @Release guide > Freeze
    # Release guide

    ## Freeze

    The branch freezes on Tuesday at noon.
    @Release guide > Rollback
    ## Rollback

    1. Stop the workers
    2. Restore the tag

    | Stage | Owner |
    | --- | --- |
    | Canary | Platform \| web |
    ");
}

#[test]
fn slides_keep_their_numbers_past_an_empty_one() {
    assert_eq!(
        outline_of("deck.odp"),
        "-\n@slide 1\nOne queue for each tenant\n@slide 3\nRetries stop after five attempts"
    );
    assert!(
        outline_of("deck.pptx")
            .ends_with("@slide 3\nRetries stop after five attempts\n\n> Mention the poison messages")
    );
}

#[test]
fn sheets_are_named() {
    assert!(outline_of("costs.xlsx").contains("| Search cluster | 2027-03-01 | 1250.5 |\n@sheet Owners\n"));
    assert!(outline_of("costs.ods").starts_with("-\n@sheet R&D\n| Search cluster | Platform |"));
}

#[test]
fn separated_values_read_alike_however_they_are_saved() {
    let utf16: Vec<u8> = "\u{feff}Straße\tPreis\r\nSüd\t1,50\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [
        "Straße,Preis\nSüd,\"1,50\"\n".as_bytes(),
        "\u{feff}sep=;\r\nStraße;Preis\r\nSüd;1,50".as_bytes(),
        b"Stra\xdfe;Preis\rS\xfcd;1,50\r",
        &utf16,
    ];
    for bytes in saved {
        assert_eq!(outline("A.CSV", bytes), "-\n@rows 1-2\n| Straße | Preis |\n| --- | --- |\n| Süd | 1,50 |");
    }
}

#[test]
fn each_piece_of_a_long_table_has_its_header_and_no_row_is_lost() {
    let rows: String = (3..=501).map(|row| format!("{row},some words\n")).collect();
    let sections = Document::read("a.csv", format!("Report\nrow,text\n{rows}").as_bytes(), None).unwrap().sections;
    assert!(sections.len() > 1 && sections[1..].iter().all(|section| section.text.starts_with("| row | text |")));
    assert_eq!(sections.iter().map(|section| section.text.matches("some words").count()).sum::<usize>(), 499);
    let first_row = sections[1].text.lines().nth(2).unwrap().split(' ').nth(1).unwrap();
    assert!(sections[1].location.as_ref().unwrap().starts_with(&format!("rows {first_row}-")));
}

#[test]
fn markdown_stays_as_written() {
    let source =
        "---\ntitle: Notes\n---\nFirst.\n\nSetup\n=====\n```sh\n# not a heading\n```\n## On `Linux`\n*Run* it.\n";
    let expected = "Notes\n@-\nFirst.\n@Setup\nSetup\n=====\n```sh\n# not a heading\n```\n@Setup > On Linux\n## On `Linux`\n*Run* it.";
    assert_eq!(outline("a.md", source.as_bytes()), expected);
    assert_eq!(outline("notes", b"A PDF starts with %PDF-1.7.\x1b[2J\n"), "-\n@line 1\nA PDF starts with %PDF-1.7.");
}

#[test]
fn a_stray_nul_does_not_make_a_text_binary() {
    assert_eq!(outline("a.txt", b"Open at\0 nine."), "-\n@line 1\nOpen at nine.");
}

#[test]
fn a_page_gives_its_main_content() {
    let page = r##"<!DOCTYPE html><title>Limits | Site</title><header>Sign in</header><nav>Home</nav>
        <div><a href="/a">Pricing</a></div><script>track()</script>
        <main><h1>Limits<a class="headerlink" href="#">#</a></h1><p>A <b>tenant</b>
          may send <code>100</code> a second. See <a href="https://example.com/q">quotas</a>.</p>
        <p hidden>Old text</p><aside>Bursts are allowed.</aside><pre>a<br>  b</pre>
        <ul><li>One<ul><li>Two</ul></ul><table><tr><th>Plan<th>Rate<tr><td>Free<td>10</table></main>
        <footer>Cookies</footer>"##;
    insta::assert_snapshot!(outline("page", page.as_bytes()), @r"
    Limits
    @Limits
    # Limits

    A tenant may send `100` a second. See quotas. <https://example.com/q>

    Bursts are allowed.

    ```
    a
      b
    ```

    - One
      - Two

    | Plan | Rate |
    | --- | --- |
    | Free | 10 |
    ");
}

#[test]
fn a_page_says_what_a_browser_shows() {
    let long = "The queue stalls each night. ".repeat(40);
    let thread =
        format!("<article><p>{long}</p></article><article><p>Raise the limit.</p></article><div>Cookies</div>");
    assert!(outline("a.html", thread.as_bytes()).ends_with("Raise the limit."));
    let page = r#"<h2><button>May I?</button></h2><button>Copy</button><h3>Rules<button>Link</button></h3>
        <del><p>Ask<b> first </b></p></del><pre><del>80</del> 443</pre>
        <p>Keep <del>30</del><ins>60</ins> of 10<sup>6</sup> rows on the 1<sup>st</sup>.</p>
        <table><tr><th>Plan<th>Zone<th>Rate<tr><td rowspan=2>Free<td>EU<td>10<tr><td>US<td rowspan=9>20<tbody><tr><td colspan=2>All<td>30</table>"#;
    insta::assert_snapshot!(outline("a.html", page.as_bytes()), @r"
    -
    @May I? > Rules
    ## May I?

    ### Rules

    ~~Ask~~ ~~first~~

    ```
    ~~80~~ 443
    ```

    Keep ~~30~~60 of 10^6 rows on the 1st.

    | Plan | Zone | Rate |
    | --- | --- | --- |
    | Free | EU | 10 |
    |  | US | 20 |
    | All |  | 30 |
    ");
}

#[test]
fn a_word_text_says_what_word_shows() {
    assert_eq!(outline_of("marked.docx"), "-\n@-\nKeep ~~thirty days~~ sixty days of 10^6 rows.");
}

#[test]
fn a_stamp_does_not_pass_for_a_scans_text() {
    assert_eq!(Document::read("stamped.pdf", &fixture("stamped.pdf"), None).unwrap().unread_pages, [2]);
}

#[test]
fn a_web_archive_gives_its_page() {
    let archive = "From: <Saved>\r\nSubject: Limits\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n\tboundary=\"B\"\r\n\r\n\
        --B\r\nContent-Type: text/html; charset=windows-1252\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n\
        <link rel=3Dstylesheet href=3D\"cid:s\"><p>The cap is 5=\r\n00 =80.<p class=3Dx>Private\r\n\
        --B\r\nContent-Type: text/css\r\nContent-Location: cid:s\r\nContent-Transfer-Encoding: base64\r\n\r\n\
        Lnh7ZGlzcGxheTpub25lfQ==\r\n--B--\r\n";
    for name in ["a.mhtml", "a.MHT", "a.doc", "saved"] {
        assert_eq!(outline(name, archive.as_bytes()), "Limits\n@-\nThe cap is 500 €.", "{name}");
    }
    let refusal = Document::read("page.doc", b"MIME-Version: 1.0\nContent-Type: multipart/related", None).unwrap_err();
    assert!(refusal.message.contains("MHTML"));
}

#[test]
fn a_declared_encoding_counts_unless_the_bytes_are_utf8() {
    assert_eq!(outline("a.html", b"<meta charset=koi8-r><p>\xc4\xc1"), "-\n@-\nда");
    assert_eq!(outline("a.html", "<meta charset=koi8-r><p>да".as_bytes()), "-\n@-\nда");
}

#[test]
fn each_refusal_names_its_cause() {
    // The table of contents is made to claim that its one part unpacks to 2 GiB.
    let mut bomb = zipped("word/document.xml");
    let listed = bomb.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap();
    bomb[listed + 27] = 0x7f;
    let locked_office =
        b"\xd0\xcf\x11\xe0".iter().copied().chain("EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes));
    let refusals = [
        ("a.pdf", fixture("locked.pdf"), Code::Encrypted, "password"),
        ("a.xlsx", locked_office.collect(), Code::Encrypted, "password"),
        ("a.pdf", fixture("scan.pdf"), Code::NoText, "scans"),
        ("a.png", b"\x89PNG\0".to_vec(), Code::NoText, "picture"),
        ("a.docx", Vec::new(), Code::NoText, "no text"),
        ("a.html", b"<script>draw()</script>".to_vec(), Code::NoText, "no text"),
        ("a.docx", fixture("guide.docx")[..900].to_vec(), Code::Malformed, "damaged"),
        ("a.pdf", fixture("runbook.pdf")[..200].to_vec(), Code::Malformed, "damaged"),
        ("a.pdf", b"<html>Sign in</html>".to_vec(), Code::Malformed, "not that of a .pdf"),
        ("a.pdf", b"version https://git-lfs.github.com/spec/v1\n".to_vec(), Code::Malformed, "LFS"),
        ("a.zip", zipped("notes.txt"), Code::Invalid, "archive"),
        ("a.tgz", b"\x1f\x8b\x08\0".to_vec(), Code::Invalid, "archive"),
        ("a.bin", b"\x7fELF\0".to_vec(), Code::Invalid, "not a kind"),
        ("a.html", "<div>".repeat(50_000).into_bytes(), Code::TooLarge, "nests"),
        ("a.docx", bomb, Code::TooLarge, "unpacks"),
        ("a.md", "# A\nb\n".repeat(MAX_SECTIONS + 1).into_bytes(), Code::TooLarge, "2049 sections"),
    ];
    for (name, bytes, code, words) in refusals {
        let error = Document::read(name, &bytes, None).unwrap_err();
        assert!(
            error.code == code && error.message.starts_with(name) && error.message.contains(words),
            "{words}: {error:?}"
        );
    }
}
