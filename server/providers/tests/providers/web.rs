//! The private-address rule as a pure function, and fetching from a loopback server.

use std::net::SocketAddr;

use tacit_model::{Cancel, Code, Result};
use tacit_providers::web::{self, MAX_PAGE_BYTES, Page, is_public};

use crate::loopback::{Reply, Server};

fn fetch(url: &str, permits: &dyn Fn(SocketAddr) -> bool) -> Result<Page> {
    web::fetch(web::address(url)?, permits, &Cancel::default())
}

#[test]
fn only_the_open_internet_is_public() {
    let private = "0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.31.0.1 192.168.0.1 198.18.0.1 224.0.0.1 \
        255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:7f00:1:: 2001::1 fd00::1 fe80::1 ff02::1";
    let public = "11.0.0.1 100.128.0.1 172.32.0.1 223.1.1.1 ::ffff:11.0.0.1 64:ff9b::b00:1 2a00::1";
    for (addresses, expected) in [(private, false), (public, true)] {
        for address in addresses.split(' ') {
            assert_eq!(is_public(address.parse().unwrap()), expected, "{address}");
        }
    }
}

#[test]
fn an_address_is_https_or_local_and_holds_no_password() {
    assert_eq!(web::address(" https://Example.com/a#b ").unwrap().as_str(), "https://example.com/a");
    assert_eq!(web::address("https://me:word@example.com/").unwrap_err().code, Code::Secret);
    for refused in ["http://example.com/", "file:///notes.txt", "example.com"] {
        assert_eq!(web::address(refused).unwrap_err().code, Code::Invalid, "{refused}");
    }
}

#[test]
fn a_private_server_is_never_contacted_however_it_is_spelled() {
    let server = Server::replying([Reply::new(200, "private")]);
    for host in ["127.0.0.1", "localhost", "2130706433", "0x7f.1"] {
        let error = fetch(&server.url().replace("127.0.0.1", host), &|address| is_public(address.ip())).unwrap_err();
        assert_eq!(error.code, Code::Forbidden, "{host}");
    }
    assert!(server.requests().is_empty());
}

#[test]
fn each_redirect_is_checked_again() {
    let inner = Server::replying([Reply::new(200, "inner").header("Content-Type", "Text/HTML; Charset=\"koi8-r\"")]);
    let outer = Server::replying([Reply::redirect(&format!("{}/page", inner.url()))]);
    let only_outer = |address: SocketAddr| outer.url() == format!("http://{address}");
    assert_eq!(fetch(&outer.url(), &only_outer).unwrap_err().code, Code::Forbidden);
    assert!(inner.requests().is_empty());
    let page = fetch(&outer.url(), &|_| true).unwrap();
    assert_eq!((page.url.path(), &*page.media_type, page.charset.as_deref()), ("/page", "text/html", Some("koi8-r")));
}

#[test]
fn each_failure_has_its_code() {
    let failures = [
        (Reply::redirect("/again"), Code::Unavailable),
        (Reply::redirect("data:text/plain,words"), Code::Invalid),
        (Reply::new(404, ""), Code::NotFound),
        (Reply::new(200, "half a page").cut_off(), Code::Unavailable),
        (Reply::new(200, vec![b' '; MAX_PAGE_BYTES as usize + 1]), Code::TooLarge),
    ];
    for (reply, code) in failures {
        let server = Server::replying([reply]);
        assert_eq!(fetch(&server.url(), &|_| true).unwrap_err().code, code);
    }
}
