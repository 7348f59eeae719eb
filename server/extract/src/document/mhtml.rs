//! A web page saved as one MIME message, as browsers, Word and Confluence write it.

use mailparse::{MailHeaderMap, ParsedMail, parse_mail};
use tacit_model::Result;
use tacit_text::decode_declared;

use super::{Document, damaged, html, outline};

pub(super) fn read(bytes: &[u8]) -> Result<Document> {
    let archive =
        parse_mail(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start()).map_err(damaged)?;
    let of_type = |wanted: &'static str| archive.parts().filter(move |part| part.ctype.mimetype == wanted);
    let start = archive.ctype.params.get("start");
    let page = of_type("text/html")
        .find(|part| start.is_some() && part.headers.get_first_value("Content-ID").as_ref() == start);
    let page = page
        .or_else(|| of_type("text/html").chain(of_type("application/xhtml+xml")).chain(of_type("text/plain")).next());
    let page = page.ok_or_else(|| damaged("it is a web archive (MHTML) with no page in it"))?;
    let (body, charset) = (page.get_body_raw().map_err(damaged)?, page.ctype.params.get("charset").map(String::as_str));
    let linked = |address: &str| of_type("text/css").find(|sheet| is_at(sheet, address))?.get_body().ok();
    let document = match page.ctype.mimetype.as_str() {
        "text/plain" => outline::plain(&decode_declared(&body, charset)),
        _ => html::read(&body, charset, &linked)?,
    };
    let title =
        document.title.filter(|title| !title.trim().is_empty()).or_else(|| archive.headers.get_first_value("Subject"));
    Ok(Document { format: "mhtml".into(), title, ..document })
}

fn is_at(part: &ParsedMail, address: &str) -> bool {
    let id = part.headers.get_first_value("Content-ID").map(|id| format!("cid:{}", id.trim_matches(['<', '>'])));
    let mut places = part.headers.get_first_value("Content-Location").into_iter().chain(id);
    places.any(|place| place.ends_with(address.trim_start_matches(['.', '/'])))
}
