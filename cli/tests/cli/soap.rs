use farcall::soap::{RequireToken, UsernameToken};

use crate::support::{Run, farcall, serve, shop};

async fn add(address: &str, options: &[&str]) -> Run {
    farcall(&[&["call", address, "add", "[2, 3]"], options].concat()).await
}

#[tokio::test]
async fn a_token_logs_in_and_is_never_shown() {
    let check = async |token: UsernameToken| Ok(token.has_password("open:sesame").then_some(()));
    let users = RequireToken::new(check).except(|method| method.full_name == "farcall.describe");
    let host = serve(shop().layer(users)).await;
    let login = ["-v", "--wsse", "ada:open:sesame"];
    for transport in ["http", "tcp"] {
        let address = format!("soap12+{transport}://{host}");
        for (options, sent) in [
            (&["--wsse-timestamp", "60"][..], "wsu:Expires"),
            (&["--wsse-text"], "#PasswordText"),
            (&["--wsse-text", "--mtom"], "application/xop+xml"),
            (&["--addressing"], "wsa:RelatesTo"),
        ] {
            let run = add(&address, &[&login, options].concat()).await;
            assert_eq!(run.json(), 5);
            assert!(run.stderr.contains(sent) && !run.stderr.contains("sesame"), "{run:?}");
        }
    }
    let address = format!("soap11+http://{host}");
    add(&address, &["--wsse", "ada:guess"]).await.assert_fails(1, "FailedAuthentication");
    let behind = ["--wsse", "ada:open:sesame", "--clock-offset", "-3600"];
    add(&address, &behind).await.assert_fails(1, "MessageExpired");
    add(&format!("tcp://{host}"), &login).await.assert_fails(2, "use soap11 or soap12");
}

#[tokio::test]
async fn header_blocks_are_sent_as_they_are() {
    let address = format!("soap11+http://{}", serve(shop()).await);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, b"<?xml version='1.0' encoding='latin1'?>\r\n<B>\xE9</B>\r\n").unwrap();
    let (block, file) = (r#"<A xmlns="urn:a">1</A>"#, format!("@{}", file.path().display()));
    let run = add(&address, &["--dry-run", "--soap-header", block, "--soap-header", &file]).await;
    assert!(run.stdout.contains(&format!("<soap:Header>{block}<B>é</B></soap:Header>")), "{run:?}");
    let mandatory = ["--soap-header", r#"<A soap:mustUnderstand="1"/>"#];
    add(&address, &mandatory).await.assert_fails(1, "MustUnderstand");
    add(&address, &["--soap-header", "<A>"]).await.assert_fails(2, "never closed");
}
