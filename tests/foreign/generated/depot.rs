//! Our two ends of `Depot`, written once for the code of every style.

use tokio::process::Command;

use crate::support::run;

/// The parcel and the fault as every peer prints them.
pub(super) const PARCEL: &str = "écrou <M6> & ✓|7|-9007199254740993|2.625|2024-02-29T23:59:58Z|\
                                 00ff0d0a2d2d|absent|[]|[a]|[x, y, z]";
pub(super) const REFUSAL: &str = "écrou <M6> & ✓|4";

/// Serves on a loopback port, and gives the URL of the WSDL.
pub(super) async fn publish(server: farcall::Server) -> String {
    let address = format!("http://{}/Depot", crate::support::serve(server).await);
    let url = format!("{address}?wsdl");
    // The foreign clients call whatever address they find there.
    let wsdl = run(Command::new("curl").args(["-fsS", &url])).await;
    assert!(wsdl.contains(&format!(r#"address location="{address}""#)), "{wsdl}");
    url
}

/// A module with the generated `$code`, in which a parcel travels as a `$carried`.
macro_rules! style {
    ($name:ident, $code:literal, $carried:ty) => {
        mod $name {
            use farcall::{CallError, Server, Stub};

            pub(super) use self::code::DepotClient;
            use self::code::{Depot, DepotServer, Parcel, Refusal, ShipFault};
            use crate::support::PATIENCE;

            #[expect(unreachable_pub, reason = "it is written to be exported")]
            mod code {
                include!($code);
            }

            fn parcel() -> Parcel {
                Parcel {
                    label: "écrou <M6> & ✓".into(),
                    count: 7,
                    serial: -9_007_199_254_740_993,
                    weight: 2.625,
                    sent: "2024-02-29T23:59:58Z".parse().unwrap(),
                    seal: b"\0\xff\r\n--".to_vec().into(),
                    note: None,
                    none: vec![],
                    one: vec!["a".into()],
                    many: ["x", "y", "z"].map(String::from).into(),
                }
            }

            fn refusal(limit: i32) -> ShipFault {
                let Parcel { label, count, .. } = parcel();
                ShipFault::Refusal(Refusal { label, excess: count - limit })
            }

            struct Fake;

            impl Depot for Fake {
                async fn ship(
                    &self,
                    sent: $carried,
                    limit: i32,
                ) -> Result<$carried, CallError<ShipFault>> {
                    // A panic here is a fault that no client expects.
                    assert_eq!(sent, <$carried>::from(parcel()));
                    if parcel().count > limit { Err(refusal(limit).into()) } else { Ok(sent) }
                }
            }

            /// Starts our server, and gives the URL of its WSDL.
            pub(super) async fn serve() -> String {
                crate::generated::depot::publish(Server::new().service(DepotServer::new(Fake)))
                    .await
            }

            pub(super) async fn connect(port: impl std::fmt::Display) -> DepotClient {
                let depot = DepotClient::connect(format!("http://127.0.0.1:{port}/")).await;
                depot.unwrap().with_timeout(PATIENCE)
            }

            /// Ships the parcel, and then has it refused.
            pub(super) async fn call(depot: DepotClient) {
                let parcel = <$carried>::from(parcel());
                assert_eq!(depot.ship(parcel.clone(), 10).await.unwrap(), parcel);
                let error = depot.ship(parcel, 3).await.unwrap_err();
                assert_eq!(error.service(), Some(&refusal(3)), "{error:?}");
            }
        }
    };
}

pub(super) use style;
