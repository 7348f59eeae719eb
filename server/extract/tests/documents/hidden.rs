//! What a document's own program does not show is not read. Each hidden text here says PRIVATE.

use std::io::{Cursor, Read, Write};

use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::{fixture, outline};

fn package(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut package = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        package.start_file(*name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        package.write_all(text.as_bytes()).unwrap();
    }
    package.finish().unwrap().into_inner()
}

/// A fixture with each part passed through `edit`.
fn edited(name: &str, edit: impl Fn(&str, String) -> String) -> Vec<u8> {
    let mut archive = ZipArchive::new(Cursor::new(fixture(name))).unwrap();
    let read = |number| {
        let (mut part, mut bytes) = (archive.by_index(number).ok()?, Vec::new());
        part.read_to_end(&mut bytes).unwrap();
        Some((part.name().to_owned(), edit(part.name(), String::from_utf8_lossy(&bytes).into_owned())))
    };
    let parts: Vec<_> = (0..).map_while(read).collect();
    package(&parts.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>())
}

#[track_caller]
fn shows(name: &str, bytes: &[u8], words: &str) {
    let text = outline(name, bytes);
    assert!(!text.contains("PRIVATE") && words.split(' ').all(|word| text.contains(word)), "{text}");
}

fn docx(styles: &str, body: &str) -> Vec<u8> {
    let spaces = r#"xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main""#;
    let relations = r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="a" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>"#;
    package(&[
        ("_rels/.rels", relations),
        ("word/styles.xml", &format!("<styles {spaces}>{styles}</styles>")),
        ("word/document.xml", &format!("<document {spaces}><body>{body}</body></document>")),
        (
            "word/footnotes.xml",
            &format!(r#"<footnotes {spaces}><footnote w:id="2"><p><r><t>PRIVATE</t></r></p></footnote></footnotes>"#),
        ),
    ])
}

#[test]
fn docx_styles_hide_text() {
    let styles = r#"<style w:type="paragraph" w:styleId="Note"><rPr><vanish/></rPr></style>
        <style w:type="paragraph" w:styleId="Child"><basedOn w:val="Note"/></style>
        <style w:type="paragraph" w:styleId="Open"><basedOn w:val="Note"/><rPr><vanish w:val="0"/></rPr></style>
        <style w:type="character" w:styleId="Aside"><rPr><vanish w:val="true"></vanish></rPr></style>
        <style w:type="table" w:styleId="Costs"><rPr><vanish/></rPr></style>
        <style w:type="table" w:styleId="Head"><tblStylePr w:type="firstRow"><rPr><vanish/></rPr></tblStylePr></style>"#;
    let body = r#"<p><pPr><pStyle w:val="Child"/></pPr><r><t>PRIVATE</t></r><r><rPr><vanish w:val="0"/></rPr><t>one</t></r></p>
        <p><pPr><pStyle w:val="Open"/><rPr><vanish/></rPr></pPr><r><t>two &amp; more</t></r><r><rPr><rStyle w:val="Aside"/></rPr><t>PRIVATE</t></r></p>
        <p><r><rPr><vanish/></rPr><t>PRIVATE</t><br/><t>PRIVATE</t><footnoteReference w:id="2"/></r></p>
        <tbl><tblPr><tblStyle w:val="Costs"/></tblPr><tr><tc><p><r><t>PRIVATE</t></r></p></tc></tr></tbl>
        <tbl><tblPr><tblStyle w:val="Head"/></tblPr><tr><tc><p><r><t>PRIVATE</t></r></p></tc></tr><tr><tc><p><r><t>three</t></r></p></tc></tr></tbl>"#;
    shows("a.docx", &docx(styles, body), "one two & three");
    let body = r#"<p><r><t>PRIVATE</t></r><r><rPr><vanish w:val="off"/></rPr><t>one</t></r></p>"#;
    shows("a.docx", &docx("<docDefaults><rPrDefault><rPr><vanish/></rPr></rPrDefault></docDefaults>", body), "one");
    shows(
        "a.docx",
        &docx(r#"<style w:type="paragraph" w:default="1" w:styleId="N"><rPr><vanish/></rPr></style>"#, body),
        "one",
    );
}

fn open_document(kind: &str, body: &str) -> Vec<u8> {
    let space = |name: &str| format!(r#" xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0""#);
    let spaces = ["office", "style", "text", "table", "presentation"].map(space).concat()
        + &space("drawing").replacen("drawing", "draw", 1);
    let content = format!(
        r#"<office:document-content{spaces}><office:automatic-styles>
        <style:style style:name="H" style:family="paragraph"><style:text-properties text:display="none"/></style:style>
        <style:style style:name="C" style:family="paragraph" style:parent-style-name="H"/>
        <style:style style:name="H" style:family="text"><style:text-properties text:display="none"/></style:style>
        <style:style style:name="H" style:family="table"><style:table-properties table:display="false"/></style:style>
        <style:style style:name="H" style:family="drawing-page"><style:drawing-page-properties presentation:visibility="hidden"/></style:style>
        </office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"#
    );
    package(&[("mimetype", &format!("application/vnd.oasis.opendocument.{kind}")), ("content.xml", &content)])
}

#[test]
fn open_documents_hide_text_cells_and_slides() {
    let text = r#"<text:p>one <text:span text:style-name="H">PRIVATE</text:span><text:hidden-text>PRIVATE</text:hidden-text></text:p>
        <text:p text:style-name="C">PRIVATE</text:p><text:p><text:hidden-paragraph text:is-hidden="true"/>PRIVATE</text:p>
        <text:section text:display="none"><text:p>PRIVATE</text:p></text:section><text:p>two</text:p>"#;
    shows("a.odt", &open_document("text", text), "one two");
    let cell = |text: &str| {
        format!(
            r#"<table:table-cell office:value-type="string" office:string-value="{text}"><text:p>{text}</text:p></table:table-cell>"#
        )
    };
    let (one, two, private) = (cell("one"), cell("two"), cell("PRIVATE"));
    let sheets = format!(
        r#"<table:table table:name="PRIVATE" table:style-name="H"><table:table-row>{private}</table:table-row></table:table>
        <table:table table:name="Costs"><table:table-column/><table:table-column table:visibility="collapse"/><table:table-column/>
        <table:table-row>{one}{private}{two}</table:table-row><table:table-row table:visibility="filter">{private}</table:table-row></table:table>"#
    );
    shows("a.ods", &open_document("spreadsheet", &sheets), "Costs one two");
    let frame = |text: &str| format!("<draw:frame><draw:text-box><text:p>{text}</text:p></draw:text-box></draw:frame>");
    let slides = format!(
        r#"<draw:page draw:style-name="H">{}</draw:page><draw:page>{}</draw:page>"#,
        frame("PRIVATE"),
        frame("one")
    );
    assert_eq!(outline("a.odp", &open_document("presentation", &slides)), "-\n@slide 2\none");
}

#[test]
fn hidden_slides_take_their_notes_along_and_hidden_shapes_go() {
    let marked = |part: String| part.replace("<a:t>", "<a:t>PRIVATE ");
    let deck = |hide: fn(String) -> String| {
        edited("deck.pptx", move |name, part| if name.ends_with("/slide1.xml") { hide(marked(part)) } else { part })
    };
    assert!(outline("a.pptx", &deck(|part| part)).contains("PRIVATE"));
    shows("a.pptx", &deck(|part| part.replace("<p:sld ", r#"<p:sld show="0" "#)), "@slide 3");
    shows("a.pptx", &deck(|part| part.replace("<p:cNvPr ", r#"<p:cNvPr hidden="1" "#)), "@slide 3");
    let all = edited("deck.pptx", |_, part| part.replace("<p:sld ", r#"<p:sld show="0" "#));
    assert_eq!(super::Document::read("a.pptx", &all, None).unwrap_err().code, super::Code::NoText);
}

#[test]
fn a_sheets_hidden_and_flat_rows_go() {
    let with_row = |attributes: &str| {
        let row = format!(
            r#"<row r="90" {attributes}><c r="A90" t="inlineStr"><is><t>PRIVATE</t></is></c></row></sheetData>"#
        );
        edited("costs.xlsx", |_, part| part.replace("</sheetData>", &row))
    };
    assert!(outline("a.xlsx", &with_row("")).contains("PRIVATE"));
    for attributes in [r#"hidden="1""#, r#"ht="0" hidden="0""#] {
        shows("a.xlsx", &with_row(attributes), "@sheet");
    }
}

#[test]
fn rtf_hides_text() {
    let text = br"{\rtf1\ansi one {\v PRIVATE \u233? {\b PRIVATE}}two \v PRIVATE\v0 three {\deleted PRIVATE}\v PRIVATE\plain  four\par}";
    assert_eq!(outline("a.rtf", text), "-\n@-\none two three  four");
}

#[test]
fn a_binary_word_text_hides_runs() {
    let (mut main, mut table) = (vec![0u8; 2048], Vec::new());
    let words = |numbers: &[u32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    let mut put = |at: usize, bytes: &[u8]| main[at..at + bytes.len()].copy_from_slice(bytes);
    put(0, &[0xEC, 0xA5, 0xC1, 0]);
    put(0x4C, &words(&[15]));
    put(1024, b"one PRIVATEtwo\r");
    // One page of runs, whose second is hidden, and one piece of 8-bit text.
    put(1536, &[words(&[1024, 1028, 1035, 1039]), vec![0, 100, 0]].concat());
    put(1536 + 200, &[3, 0x3C, 0x08, 1]);
    put(2047, &[3]);
    put(0xFA, &words(&[0, 12]));
    put(0x1A2, &words(&[12, 21]));
    table.extend(
        [words(&[1024, 1039, 3]), vec![2], words(&[16, 0, 15]), vec![0, 0], words(&[2048 | 1 << 30]), vec![0, 0]]
            .concat(),
    );
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    for (name, content) in [("WordDocument", main), ("0Table", table)] {
        file.create_stream(name).unwrap().write_all(&content).unwrap();
    }
    assert_eq!(outline("a.doc", file.into_inner().get_ref()), "-\n@-\none two");
}

#[test]
fn a_pages_styles_hide_text() {
    let page = r#"<style><!-- .a, #b > i { color: red; DISPLAY : none } .a.on { display: block } body { opacity: 0 } /* p { display: none } */
        @media print { .c { display: none } } @media (max-width: 9px) { .c { display: none } } .d { display: none !important } --></style>
        <p class=a>PRIVATE<p class="a on">one<p id=b>two <i>PRIVATE</i><p class=c>three<p class=d style="display:block">PRIVATE
        <p style="Display :None">PRIVATE<p style="visibility:hidden">PRIVATE <b style="visibility:visible">four</b>
        <p style="font-size:0px">PRIVATE<p style="opacity:0.0">PRIVATE<p style="mso-hide:all">PRIVATE<p style="opacity:0.5">five"#;
    shows("a.html", page.as_bytes(), "one two three four five");
}

#[test]
fn a_book_hides_elements() {
    let book = package(&[
        ("mimetype", "application/epub+zip"),
        (
            "META-INF/container.xml",
            r#"<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles><rootfile full-path="a.opf"/></rootfiles></container>"#,
        ),
        (
            "a.opf",
            r#"<package xmlns="http://www.idpf.org/2007/opf"><manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest><spine><itemref idref="a"/></spine></package>"#,
        ),
        (
            "a.xhtml",
            r#"<html xmlns="http://www.w3.org/1999/xhtml"><body><p>one&nbsp;</p><p hidden="">PRIVATE</p><p style="visibility: hidden">PRIVATE</p></body></html>"#,
        ),
    ]);
    shows("a.epub", &book, "one");
}
