//! Turns anyone's text into HTML that runs no script, loads nothing, and links only to the web and to addresses.

use std::collections::HashSet;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::{Block, Body};

/// A page slows down beyond this. The file itself is one click away.
const LONGEST: usize = 200_000;

impl Body {
    pub fn markdown(text: &str) -> Self {
        let source = tacit_text::clip(text, LONGEST);
        Self { html: html(&source), source }
    }

    /// Text that is not Markdown, such as code.
    pub fn verbatim(text: &str) -> Self {
        let source = tacit_text::clip(text, LONGEST);
        Self { html: format!("<pre><code>{}</code></pre>", ammonia::clean_text(&source)), source }
    }
}

impl Block {
    pub fn markdown(text: &str) -> Self {
        Self::Markdown { body: Body::markdown(text) }
    }
}

fn html(markdown: &str) -> String {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS | Options::ENABLE_FOOTNOTES;
    let events = Parser::new_ext(markdown, options).map(|event| match event {
        Event::InlineHtml(tag) if is_typography(&tag, markdown) => Event::InlineHtml(tag),
        // `Vec<String>` in a note is not markup, so no other HTML is: it shows as it was typed.
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        // An image would tell its host who is reading.
        Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
            Event::Start(Tag::Link { link_type, dest_url, title, id })
        }
        Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
        Event::TaskListMarker(done) => Event::Text(if done { "☑ " } else { "☐ " }.into()),
        other => other,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    ammonia::Builder::new()
        .rm_tags(["img"])
        .url_schemes(HashSet::from(["http", "https", "tacit"]))
        .url_relative(ammonia::UrlRelative::Deny)
        .link_rel(None)
        .clean(&html)
        .to_string()
}

/// What Markdown has no marks for. A `<sub>` that is never closed is a placeholder.
fn is_typography(tag: &str, markdown: &str) -> bool {
    let name = tag.trim_matches(['<', '>', '/', ' ']);
    name == "br" || ["sup", "sub", "kbd"].contains(&name) && markdown.contains(&format!("</{name}>"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_web_and_addresses_are_links() {
        for target in
            ["command:a.b", "COMMAND:a.b", "command&#58;a", "javascript:a()", "vscode://a", "file:///a", "a.md"]
        {
            assert_eq!(html(&format!("[go]({target})")), "<p><a>go</a></p>\n", "{target}");
        }
        assert_eq!(html("<command:a.b>"), "<p><a>command:a.b</a></p>\n");
        assert_eq!(html("[go](https://example.com)"), "<p><a href=\"https://example.com\">go</a></p>\n");
    }

    #[test]
    fn html_shows_as_it_was_typed() {
        assert_eq!(html("a Vec<String>"), "<p>a Vec&lt;String&gt;</p>\n");
        assert_eq!(html("<script>go()</script>"), "<p>&lt;script&gt;go()&lt;/script&gt;</p>\n");
        assert!(!Body::verbatim("</pre><img src=x>").html.contains("<img"));
    }

    #[test]
    fn footnotes_and_raised_text_are_drawn() {
        assert_eq!(html("m<sup>2</sup>"), "<p>m<sup>2</sup></p>\n");
        assert_eq!(html("git <sub> runs"), "<p>git &lt;sub&gt; runs</p>\n");
        assert!(html("a <sup onclick=go()>b</sup>").contains("&lt;sup onclick"));
        let noted = html("Fail over.[^fn1]\n\n[^fn1]: Ask first.");
        assert!(
            noted.contains("<sup><a>1</a></sup>") && noted.contains("Ask first.") && !noted.contains("fn1"),
            "{noted}"
        );
    }

    #[test]
    fn an_image_is_a_link_and_is_not_loaded() {
        assert_eq!(
            html("![plan](https://example.com/a.png)"),
            "<p><a href=\"https://example.com/a.png\">plan</a></p>\n"
        );
    }
}
