//! The addresses that a site redirects. Its settings may be a program, so they are read as words.

use truth_syntax::text::starts_with_any;

use super::without_extension;

/// The old addresses in `source: "/old"`, `from = ["/a", "/b"]`, `"/old": "/new"` and `/old /new`.
pub fn sources(settings: &str) -> Vec<String> {
    let is_address = |word: &&str| word.starts_with('/') || without_extension(word) != *word;
    let mut sources = Vec::new();
    let lines = || {
        settings
            .lines()
            .filter(|line| !starts_with_any(line.trim_start(), &["#", "//"]))
    };
    let all = Vec::from_iter(lines().flat_map(words));
    for (position, key) in all.iter().enumerate() {
        if ["source", "from"].contains(key) {
            let rest = &all[position + 1..];
            let count = rest.iter().copied().take_while(is_address).count();
            // A host also has sources for which it only sets headers.
            if rest.get(count) != Some(&"headers") {
                sources.extend(&rest[..count]);
            }
        }
    }
    for line in lines().map(|line| line.trim_end_matches(',')) {
        // A comma would make it a list.
        if let [old, new, ..] = words(line)[..]
            && is_address(&old)
            && (is_address(&new) || new.contains("://"))
            && !line.contains(',')
        {
            sources.push(old);
        }
    }
    sources.into_iter().map(plain).map(str::to_owned).collect()
}

fn words(text: &str) -> Vec<&str> {
    text.split(|char: char| char.is_whitespace() || "\"'`,{".contains(char))
        .map(|word| word.trim_end_matches(':'))
        .filter(|word| word.contains(char::is_alphanumeric) || word.contains('/'))
        .collect()
}

fn plain(address: &str) -> &str {
    without_extension(address.trim_matches('/'))
}

/// A source such as `old/:slug` has a pattern for one name, and `old/*` for all the rest.
pub fn covers(source: &str, address: &str) -> bool {
    let is_pattern = |part: &str| part.starts_with([':', '*', '(', '[']);
    let mut names = plain(address).split('/');
    // What is for every address is a fallback, such as the page that says "not found".
    if source.split('/').all(is_pattern) {
        return false;
    }
    for part in source.split('/') {
        if is_pattern(part) && (part.contains(['*', '+']) || part.starts_with("[...")) {
            return true;
        }
        let fits = |name: &str| match part.split_once('(') {
            Some((_, choices)) => choices.split(['|', ')']).any(|choice| choice == name),
            None => is_pattern(part) || part == name,
        };
        if !names.next().is_some_and(fits) {
            return false;
        }
    }
    names.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redirects(settings: &str, address: &str) -> bool {
        sources(settings)
            .iter()
            .any(|source| covers(source, address))
    }

    #[test]
    fn only_where_a_redirect_starts_is_redirected() {
        for form in [
            "{ source: '/OLD', destination: '/NEW' }",
            "{\n  \"destination\":\n    \"/NEW\",\n  \"source\":\n    \"/OLD\"\n}",
            "{ to: '/NEW', from: ['/other', '/OLD'] }",
            "[[redirects]]\nfrom = \"/OLD\"\nto = \"/NEW\"",
            "redirects: {\n  '/OLD': '/NEW',\n}",
            "redirects:[{from:'/OLD',to:'/NEW'}]",
            "/OLD /NEW 301",
            "redirect_maps:\n  OLD.md: NEW.md",
            "\"/OLD.html\" = \"/NEW.html\"",
        ] {
            for end in [
                "tax",
                "*",
                ":page",
                ":path*",
                "(.*)",
                "[...rest]",
                ":page(sum|tax)",
            ] {
                let settings = form
                    .replace("OLD", &format!("old/{end}"))
                    .replace("NEW", &format!("new/{end}"));
                assert!(redirects(&settings, "/old/tax"), "{settings}");
                for other in ["/new/tax", "/very/old/tax", "/older/tax"] {
                    assert!(!redirects(&settings, other), "{settings} {other}");
                }
            }
        }
    }

    #[test]
    fn a_narrow_pattern_a_header_or_a_fallback_is_no_redirect_of_a_page() {
        for settings in [
            "source: '/old/:page(sum|total)'",
            "source: '/:page'",
            "{ source: '/old/:path*', headers: [] }",
            "/* /404.html 404",
            "# /old/tax /new/tax",
            "// { from: '/old/tax', to: '/new/tax' }",
            "pages: [\n  '/old/tax', '/old/sum',\n]",
        ] {
            assert!(!redirects(settings, "/old/tax"), "{settings}");
        }
    }
}
