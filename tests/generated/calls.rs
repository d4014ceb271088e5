//! The generated client against a fake.

use std::sync::{Arc, Mutex};

use farcall::xsd::{Element, Nillable, QName};
use farcall::{Builtin, CallError, Code, Context, Error, Request, Server, Stub};

use crate::library::*;

#[derive(Default)]
pub(crate) struct Fake(Mutex<Vec<UpdateMemberRequest>>);

fn catalog() -> Vec<AnyItem> {
    let film = Film {
        format: Some("laserdisc".into()),
        poster: Some(vec![0, 255].into()),
        rating: vec![4, 5],
        ..Film::new("Emma & <Co>")
    };
    let book = Book {
        format: Some(Format::HardCover),
        author: vec!["Austen".into()],
        sequel: Some(film.clone().into()),
        isbn: Some("0-14".into()),
        ..Book::new("Emma")
    };
    vec![book.into(), film.into()]
}

fn loan() -> LendResponse {
    LendResponse {
        rule: Some(QName::new("urn:rules", "short")),
        any: vec![Element::new("{urn:notes}note").with_text("worn")],
        ..LendResponse::new(parsed("2024-02-29T12:00:00.1234567891+05:30"), parsed("0.10"))
    }
}

fn parsed<T: std::str::FromStr<Err: std::fmt::Debug>>(text: &str) -> T {
    text.parse().unwrap()
}

impl Library for Fake {
    async fn find_items(
        &self,
        _: &Context,
        words: &str,
        formats: Vec<Format>,
    ) -> Result<Vec<AnyItem>, Error> {
        let has_format = |item: &AnyItem| item.format().is_some_and(|it| formats.contains(it));
        let fits = |item: &AnyItem| formats.is_empty() || has_format(item);
        Ok(catalog().into_iter().filter(|it| it.title().contains(words) && fits(it)).collect())
    }

    async fn update_member(&self, _: &Context, request: UpdateMemberRequest) -> Result<(), Error> {
        self.0.lock().unwrap().push(request);
        Ok(())
    }

    async fn lend(
        &self,
        context: &Context,
        choice: LendChoice,
        _: farcall::xsd::Duration,
    ) -> Result<LendResponse, CallError<LendFault>> {
        context.header::<Session>()?.ok_or(LendFault::Barred("no session".into()))?;
        context.set_reply_header(CallsLeft(9));
        match choice {
            LendChoice::Barcode(_) => Ok(loan()),
            LendChoice::Shelf(_) => Err(LendFault::from(OnLoan { until: parsed("2024-03-01Z") }))?,
        }
    }
}

#[tokio::test]
async fn derived_types_and_unlisted_values_arrive_as_they_were_sent() {
    let library = LibraryClient::local(Fake::default());
    assert_eq!(library.find_items("Emma", vec![]).await.unwrap(), catalog());
    let unlisted = vec![Format::Unlisted("laserdisc".into())];
    assert_eq!(library.find_items("Emma", unlisted).await.unwrap(), catalog()[1..]);
}

#[tokio::test]
async fn absent_and_nil_stay_distinct() {
    let fake = Arc::new(Fake::default());
    let library: LibraryClient = Stub::local(LibraryServer::from_arc(Arc::clone(&fake)));
    let requests = [Nillable::Absent, Nillable::Nil, "".into(), "ada@example.com".into()]
        .map(|email| UpdateMemberRequest { email, ..UpdateMemberRequest::new(7) });
    for request in &requests {
        library.update_member(request.clone()).await.unwrap();
    }
    assert_eq!(*fake.0.lock().unwrap(), requests);
}

#[tokio::test]
async fn headers_faults_and_exact_values_cross() {
    let anonymous = LibraryClient::local(Fake::default());
    let library = anonymous.with_header(Session { token: "t".into() });
    let reply = library.lend(12.into(), parsed("P14D")).with_reply().await.unwrap();
    assert_eq!(reply.header().unwrap(), Some(CallsLeft(9)));
    // Equal dates and decimals may differ in their digits, which `Debug` shows.
    assert_eq!(format!("{:?}", reply.value), format!("{:?}", loan()));

    let shelf = Shelf { within: Some(Box::default()), ..Shelf::default() };
    let error = library.lend(shelf.into(), parsed("P1D")).await.unwrap_err();
    assert_eq!(error.service(), Some(&OnLoan { until: parsed("2024-03-01Z") }.into()));
    let error = anonymous.lend(12.into(), parsed("P1D")).await.unwrap_err();
    assert_eq!(error.service(), Some(&LendFault::Barred("no session".into())));
}

#[tokio::test]
async fn a_method_that_a_fake_leaves_out_is_unimplemented() {
    struct Empty;
    impl Library for Empty {}
    let library = LibraryClient::local(Empty);
    assert_eq!(library.find_items("", vec![]).await.unwrap_err().code(), Code::Unimplemented);
    assert_eq!(
        library.lend(1.into(), parsed("P1D")).await.unwrap_err().code(),
        Code::Unimplemented
    );
}

#[tokio::test]
async fn a_plain_address_gets_the_version_of_the_first_port() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let record = tower::util::MapRequestLayer::new(move |request: Request| {
        log.lock().unwrap().push(request.route.media_type().to_owned());
        request
    });
    let server = Server::new().service(LibraryServer::new(Fake::default()));
    let listening = server.bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}/Library", listening.local_addr().unwrap());
    let serving = tokio::spawn(listening.run());
    for address in [address.clone(), format!("soap11+{address}")] {
        let library = LibraryClient::connect(address).await.unwrap().with_layer(record.clone());
        assert_eq!(library.find_items("Emma", vec![]).await.unwrap(), catalog());
    }
    serving.abort();
    assert_eq!(*seen.lock().unwrap(), ["application/soap+xml", "text/xml"]);
    assert_eq!(LibraryClient::ADDRESS, "https://library.invalid/soap");
}

#[tokio::test]
async fn other_codecs_are_compiled_on_request() {
    let soap_only: LibraryClient<Builtin> = Stub::local(LibraryServer::new(Fake::default()));
    assert_eq!(soap_only.as_client().codec(), Builtin::Soap12);
    soap_only.with_codec(Builtin::Json).find_items("", vec![]).await.unwrap_err();

    let server = LibraryServer::new(Fake::default()).with_codec::<Builtin>();
    let library: LibraryClient<Builtin> = Stub::local(server);
    let library = library.with_codec(Builtin::Json);
    assert_eq!(library.find_items("Emma", vec![]).await.unwrap(), catalog());
}

#[test]
fn an_enumeration_converts_to_and_from_its_text() {
    for (format, text) in [
        (Format::HardCover, "HARD_COVER"),
        (Format::DvdPlusR, "DVD+R"),
        (Format::Horbuch, "Hörbuch"),
        (Format::Other, "other"),
        (Format::Unlisted("$other".into()), "$other"),
        (Format::Unlisted("tape".into()), "tape"),
    ] {
        assert_eq!((format.to_string(), Format::from(text)), (text.into(), format));
    }
}
