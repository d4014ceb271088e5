use farcall::soap::Mtom;
use farcall::{Builtin, Bytes, Code, Error, Limits, Route, Router, Stub};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Tap, VaultClient, VaultServer, vault};
use crate::support::*;

const PACKAGE: &str = r#"Multipart/Related; type="application/xop+xml"; boundary=cut; start="<r>""#;
const INCLUDE: &str =
    r#"<Include xmlns="http://www.w3.org/2004/08/xop/include" href="cid:a%40b"/>"#;
/// It has the boundary where that is none, and ends as a line does.
const FILE: &str = "\0--cut\r\n--cutlet\n--cut--x\r\n\r";

fn package(body: &str, file: &str) -> String {
    let envelope = envelope(SOAP11, "", body);
    format!(
        "--cut\r\nContent-ID: <a@b>\r\n\r\n{file}\r\n--cut\r\nContent-ID: <r>\r\n\r\n{envelope}\r\n--cut--"
    )
}

fn reply_with(file: &str) -> String {
    package(&format!("<reverseResponse><return> {INCLUDE}\n</return></reverseResponse>"), file)
}

async fn read(package: String) -> Result<Vec<Bytes>, Error> {
    Scripted::raw(200, PACKAGE, package).client::<VaultClient>().reverse(Vec::new()).await
}

#[tokio::test]
async fn bytes_travel_as_parts_both_ways_when_asked() {
    let (tap, files) = (Tap::default(), ["plain bytes", "", FILE].map(Bytes::from));
    for version in VERSIONS {
        let plain: VaultClient = tap.client(&vault(), version);
        for (vault, is_mtom) in [(plain.with_extension(Mtom), true), (plain, false)] {
            let reversed = vault.reverse(files.to_vec()).await.unwrap();
            assert!(reversed.iter().rev().eq(&files));
            for message in tap.last() {
                assert_eq!(message.starts_with("multipart/related;"), is_mtom);
                assert_eq!(message.contains("\r\n\r\nplain bytes\r\n--"), is_mtom);
            }
        }
    }
}

#[tokio::test]
async fn a_fault_and_an_action_travel_in_a_package() {
    let tap = Tap::default();
    let shop = tap.client::<ShopClient>(&shop(), Builtin::Soap12).with_extension(Mtom);
    assert_eq!(shop.divide(1, 0).await.unwrap_err().service(), Some(&ShopError::DivideByZero));
    assert!(tap.last()[1].starts_with("multipart/related;"));
    shop.notes().await.unwrap();
    let start_info = r#"start-info="application/soap+xml; action=\"urn:shop/notes\"""#;
    assert_contains(&tap.last()[0], start_info);

    let bodiless = format!("--cut\nContent-ID: r\n\n{}\n--cut--", envelope(SOAP12, "", ""));
    let route = Route::new("", format!("{PACKAGE}; {start_info}"));
    assert_contains(text(&send(&crate::support::shop(), route, bodiless).await), "notesResponse");
}

#[tokio::test]
async fn bytes_beyond_the_most_parts_stay_in_the_envelope() {
    let vault = client::<VaultClient>(&vault(), Builtin::Soap11).with_extension(Mtom);
    let files: Vec<Bytes> = (0..1500).map(|number| number.to_string().into()).collect();
    assert!(vault.reverse(files.clone()).await.unwrap().iter().rev().eq(&files));
}

#[tokio::test]
async fn every_spelling_of_a_package_gives_the_same_bytes() {
    let clean = reply_with("FILE");
    for spelled in [
        clean.clone(),
        clean.replace("\r\n", "\n"),
        clean.replace("--cut\r\n", "--cut\n"),
        format!("\u{FEFF}{clean}"),
        format!("a preamble\r\n{clean}\r\nan epilogue"),
        clean.replace("--cut\r\n", "--cut \t\r\n"),
        clean.replace("Content-ID: ", "content-id:\r\n\t"),
        clean.replace("<a@b>", "<a%40b>"),
        clean.replace("<a@b>", "a@b"),
        clean.replace("\r\n\r\nFILE", "\r\nContent-Transfer-Encoding: BASE64\r\n\r\nBASE64"),
    ] {
        let encoded = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, FILE);
        let spelled = spelled.replace("FILE", FILE).replace("\nBASE64", &format!("\n{encoded}"));
        assert_eq!(read(spelled.clone()).await.unwrap(), [FILE], "{spelled}");
    }
    assert_eq!(read(reply_with("")).await.unwrap(), [""]);
}

#[tokio::test]
async fn a_broken_package_is_refused_with_its_cause() {
    let clean = reply_with("FILE");
    let with_part = |part: &str| format!("--cut\r\n{part}\r\n\r\n\r\n{clean}");
    for (broken, cause) in [
        (clean.replace("--cut--", ""), "ends before its last MIME boundary"),
        (clean.replace("<r>", "<s>"), "with the envelope is missing"),
        (clean.replace("cid:a%40b", "file:a@b"), "no MIME part of the message is"),
        (clean.replace("cid:a%40b", "cid:r"), "no MIME part of the message is"),
        (clean.replace("<return> ", "<return>AAAA"), "all that its element holds"),
        (clean.replace(INCLUDE, &INCLUDE.repeat(2)), "all that its element holds"),
        (with_part("Content-ID: <a@b>"), "two MIME parts"),
        (with_part("Content-ID: <lost>"), "only MTOM's attachments"),
        (with_part("Content-Transfer-Encoding: quoted-printable"), "is not read"),
        (with_part(&"a: b\r\n".repeat(9000)), "is over 16384 bytes"),
        ("--cut\r\n".repeat(2000), "over 1000 MIME parts"),
    ] {
        assert_contains(read(broken).await.unwrap_err(), cause);
    }
}

#[tokio::test]
async fn a_part_counts_as_often_as_it_is_included() {
    let limits = Limits::default().with_request_bytes(20_000);
    let router = Router::builder().service(VaultServer::new(())).limits(limits).build().unwrap();
    for (times, refusal) in [(1, None), (3, Some(Code::TooLarge))] {
        let files = format!("<files>{INCLUDE}</files>").repeat(times);
        let request = package(&format!("<reverse>{files}</reverse>"), &"a".repeat(9000));
        let reply = send(&router, Route::new("", PACKAGE), request).await;
        assert_eq!(reply.failure.map(|verdict| verdict.code), refusal);
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_package_with_a_piece_cut_out_never_panics(at in 0..400_usize, len in 1..40_usize) {
        let mut damaged = reply_with(FILE);
        damaged.drain(at.min(damaged.len())..(at + len).min(damaged.len()));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        if let Err(error) = runtime.block_on(read(damaged)) {
            prop_assert_eq!(error.code(), Code::InvalidReply);
        }
    }
}
