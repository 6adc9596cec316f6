//! The path in the URL of an entry of `servers`. The URL's host is never used.

use truth_syntax::document::Node;

const MAX_VARIABLES: usize = 32;

pub fn of_server(server: &Node) -> String {
    let mut url = server
        .get("url")
        .and_then(Node::as_str)
        .unwrap_or_default()
        .to_owned();
    for (name, variable) in server.entries_of("variables").take(MAX_VARIABLES) {
        let default = variable.get("default").and_then(Node::scalar);
        url = url.replacen(&format!("{{{name}}}"), &default.unwrap_or_default(), 1);
    }
    let path_and_query = without_host(&url);
    path_and_query
        .split(['?', '#'])
        .next()
        .unwrap_or_default()
        .to_owned()
}

/// Documents also write URLs that are relative or lack a scheme, which a URL parser would refuse.
fn without_host(url: &str) -> &str {
    let from_host = match url.split_once("//") {
        Some((_scheme, from_host)) => from_host,
        None if url.split('/').next().is_some_and(looks_like_host) => url,
        None => return url.trim_start_matches('.'),
    };
    from_host.split_once('/').map_or("", |(_host, path)| path)
}

fn looks_like_host(segment: &str) -> bool {
    let has_top_level_domain = segment
        .rsplit_once('.')
        .is_some_and(|(_, last)| last.len() > 1);
    segment.contains([':', '{']) || segment == "localhost" || has_top_level_domain
}
