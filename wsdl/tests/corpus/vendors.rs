//! 36 WSDLs of real services. No address in them is ever called.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use farcall_codecs::Soap;
use farcall_core::schema::{Schema, example, example_result};
use farcall_wsdl::read::Importer;

use crate::support::{Loopback, Message, index, test_data, validate};

/// Each seed gives other choices and derived types. The SOAP version alternates with it.
const SEEDS: u64 = 4;

#[derive(serde::Deserialize)]
struct Vendor {
    name: String,
    entry: PathBuf,
    operations: usize,
    url_imports: BTreeMap<String, PathBuf>,
}

/// What goes wrong with a request, a reply and a fault of each operation, and the literal messages.
async fn exercise(schema: Arc<Schema>, wrong: &mut Vec<String>, messages: &mut Vec<Message>) {
    let versions = [Soap::V11, Soap::V12].map(|version| Loopback::new(&schema, version));
    for (seed, loopback) in (0..SEEDS).zip(versions.iter().cycle()) {
        for method in &schema.methods {
            let example = |ty| example(&schema, ty, seed);
            let mut keep = |direction, xml| {
                let (service, operation) = (schema.name.clone(), method.name.clone());
                if !method.xml.encoded {
                    messages.push(Message { service, operation, direction, xml, original: None });
                }
            };
            let fault = method.error.map(|error| ("fault", Err(example(error))));
            for (direction, answer) in
                [("output", Ok(example_result(&schema, method, seed)))].into_iter().chain(fault)
            {
                match loopback.exchange(method, example(method.params), answer).await {
                    Ok(exchange) if direction == "fault" => keep(direction, exchange.reply),
                    Ok(exchange) if method.oneway => keep("input", exchange.request),
                    Ok(exchange) => {
                        keep("input", exchange.request);
                        keep(direction, exchange.reply);
                    }
                    Err(why) => {
                        wrong.push(format!("{} {direction}, seed {seed}: {why:.500}", method.name))
                    }
                }
            }
        }
    }
}

async fn check(name: &str) {
    let folder = test_data("wsdl");
    let mut vendors = index::<Vendor>("wsdl").into_iter();
    let vendor = vendors.find(|vendor| vendor.name == name.replace('_', "-")).unwrap();
    let entry = folder.join(vendor.entry);
    let maps: BTreeMap<_, _> =
        vendor.url_imports.into_iter().map(|(url, file)| (url, folder.join(file))).collect();
    let importer =
        maps.iter().fold(Importer::new(), |importer, (url, file)| importer.map(url, file));
    let services = importer.file(&entry).unwrap().services;
    assert_eq!(
        services.iter().map(|service| service.methods.len()).sum::<usize>(),
        vendor.operations
    );

    let (mut wrong, mut messages) = (Vec::new(), Vec::new());
    for schema in services {
        exercise(Arc::new(schema), &mut wrong, &mut messages).await;
    }
    if !messages.is_empty() {
        wrong.extend(validate(&entry, &maps, &messages));
    }
    assert!(wrong.is_empty(), "{} faults:\n{}", wrong.len(), wrong.join("\n"));
}

macro_rules! vendors {
    ($($name:ident)*) => {
        $(#[tokio::test]
        async fn $name() {
            check(stringify!($name)).await;
        })*

        #[test]
        fn every_vendor_has_a_test() {
            let names = index::<Vendor>("wsdl").into_iter().map(|vendor| vendor.name.replace('-', "_"));
            assert_eq!(names.collect::<Vec<_>>(), [$(stringify!($name)),*]);
        }
    };
}

vendors! {
    afip_wsfe amazon_ec2 bingads_campaign bookt cybersource docdata eu_vies exchange_ews fedex_ship
    gematik_phr gematik_signature google_admanager_report jira marketo netsuite nfe_autorizacao
    number_management omniture onvif_device onvif_events oracle_obiee paypal ratp reformagkh
    salesforce_enterprise salesforce_metadata salesforce_partner sap_bydesign_purchase
    sharepoint_lists sqlserver_native tradetracker virtualbox vsphere workday xignite yandex_direct
}
