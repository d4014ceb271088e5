//! `farcall diff`.

use crate::support::{Run, farcall, serve, shop};

/// The schema of a service `Shop` with these types and methods, as a saved file.
macro_rules! saved {
    ({ $($types:item)* } $($methods:tt)*) => {{
        mod build {
            $(#[derive(serde::Serialize, serde::Deserialize)] $types)*
            #[farcall::service]
            trait Shop { $($methods)* }
            pub(super) fn json() -> String { farcall::reflection::to_json(&[ShopServer::schema()]) }
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, build::json()).unwrap();
        file
    }};
}

async fn diff(
    old: &tempfile::NamedTempFile,
    new: &tempfile::NamedTempFile,
    options: &[&str],
) -> Run {
    farcall(
        &[&["diff", old.path().to_str().unwrap(), new.path().to_str().unwrap()], options].concat(),
    )
    .await
}

#[track_caller]
fn assert_breaks(run: &Run, expected: &[&str]) {
    let found: Vec<_> =
        run.stdout.lines().filter_map(|line| line.strip_prefix("breaks: ")).collect();
    assert_eq!((run.status, &found[..]), (i32::from(!expected.is_empty()), expected), "{run:?}");
}

#[tokio::test]
async fn additions_and_widenings_break_only_bincode_named_outright() {
    let old = saved!({ struct Item { sku: String } enum Size { Small, Large } }
        async fn put(&self, item: Item, size: Size, count: u8) -> Option<i64>;);
    let new = saved!({ struct Item { #[serde(alias = "sku")] code: String, note: Option<String> } enum Size { Large, Small, Huge } }
        async fn put(&self, item: Item, size: Size, count: Option<i32>, urgent: Option<bool>) -> u32;
        async fn more(&self););
    let run = diff(&old, &new, &[]).await;
    assert_breaks(&run, &[]);
    assert!(run.stdout.contains("note: Shop.put size: the variants were reordered"), "{run:?}");
    assert_eq!(diff(&old, &new, &["--codec", "bincode"]).await.status, 1);
}

#[tokio::test]
async fn renames_are_reported_as_renames() {
    let old = saved!({ struct Item { sku: String } enum Size { Small } }
        async fn put(&self, item: Item, size: Size, count: u8);
        async fn total(&self) -> u8;);
    let new = saved!({ struct Item { code: String } enum Size { Little } }
        async fn put(&self, item: Item, size: Size, quantity: u8);
        async fn sum(&self) -> u8;);
    assert_breaks(
        &diff(&old, &new, &[]).await,
        &[
            "Shop.put: the parameter `count` was renamed to `quantity` [bincode, msgpack, json, jsonrpc, soap11, soap12]",
            "Shop.put item: the field `sku` was renamed to `code` [every codec]",
            "Shop.put size: the variant `Small` was renamed to `Little` [every codec]",
            "Shop.total: the method was removed, or renamed to `sum` [every codec]",
        ],
    );
}

#[tokio::test]
async fn reorders_break_the_codecs_that_go_by_position() {
    let old =
        saved!({ struct Point { x: u8, y: u8 } } async fn plot(&self, a: u8, b: u8) -> Point;);
    let new =
        saved!({ struct Point { y: u8, x: u8 } } async fn plot(&self, b: u8, a: u8) -> Point;);
    assert_breaks(
        &diff(&old, &new, &[]).await,
        &[
            "Shop.plot: the parameters were reordered to (b, a) [xmlrpc, soap11, soap12]",
            "Shop.plot result: the fields were reordered to (y, x), which a reader that validates refuses [soap11, soap12]",
        ],
    );
    assert_breaks(&diff(&old, &new, &["--codec", "json,msgpack"]).await, &[]);
}

#[tokio::test]
async fn what_breaks_depends_on_the_way_that_a_value_travels() {
    let old = saved!({ struct Tree { size: u8, kind: Kind, children: Vec<Tree> } enum Kind { Oak } }
        async fn grow(&self, tree: Tree) -> Tree;);
    let new = saved!({ struct Tree { size: u16, kind: Kind, children: Vec<Tree>, age: u8 } enum Kind { Oak, Elm } }
        async fn grow(&self, tree: Tree) -> Tree;);
    assert_breaks(
        &diff(&old, &new, &[]).await,
        &[
            "Shop.grow tree.age: it is new, and required [every codec]",
            "Shop.grow result.size: it was u8 and is now u16 [every codec]",
            "Shop.grow result.kind: the variant `Elm` is new [every codec]",
        ],
    );
}

#[tokio::test]
async fn each_side_may_be_a_server_or_a_wsdl() {
    let port = serve(shop()).await;
    assert_breaks(
        &farcall(&["diff", &format!("tcp://{port}"), &format!("http://{port}")]).await,
        &[],
    );

    let (files, old, map) = crate::describe::zoo();
    let new = files.path().join("new.wsdl").display().to_string();
    std::fs::write(
        &new,
        crate::describe::WSDL.replace("operation name=\"feed\"", "operation name=\"water\""),
    )
    .unwrap();
    assert_breaks(&farcall(&["diff", &old, &old, "--map", &map]).await, &[]);
    assert_eq!(farcall(&["diff", &old, &new, "--map", &map]).await.status, 1);
}
