//! Patterns in which only `*` is special, so that they can hold `{id}`, `[id]` and `?` as text.

/// Whether the whole text fits the pattern. `*` matches any text.
pub fn matches(pattern: &str, text: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(mut rest) = pieces.next().and_then(|first| text.strip_prefix(first)) else {
        return false;
    };
    let Some(last) = pieces.next_back() else {
        return rest.is_empty();
    };
    for piece in pieces {
        let Some((_, after)) = rest.split_once(piece) else {
            return false;
        };
        rest = after;
    }
    rest.ends_with(last)
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn only_the_star_is_special() {
        assert!(matches("route.* /api/*", "route.GET /api/a/b"));
        assert!(matches("route.GET /users/{id}", "route.GET /users/{id}"));
        assert!(!matches("env.A", "env.AB"));
        assert!(!matches("a*a", "a"));
    }
}
