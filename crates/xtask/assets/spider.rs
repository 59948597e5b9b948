//! `spider-peer URL CONNECTIONS` crawls a site with spider and prints how many pages it visited.

use spider::{tokio, website::Website};

#[tokio::main]
async fn main() {
    let mut arguments = std::env::args().skip(1);
    let url = arguments.next().expect("a URL");
    let connections = arguments.next().and_then(|n| n.parse().ok()).expect("a connection count");

    let mut site = Website::new(&url);
    site.with_concurrency_limit(Some(connections));
    site.crawl_raw().await;
    println!("{}", site.get_links().len());
}
