//! The names of container images.

/// A digest says more than a tag, and counts only if the claim has one.
pub fn is_same_image(claimed: &str, actual: &str) -> bool {
    let (actual_name, actual_digest) = actual.split_once('@').unwrap_or((actual, ""));
    match claimed.split_once('@') {
        Some((_, digest)) => digest == actual_digest,
        None => plain_image(claimed) == plain_image(actual_name),
    }
}

/// `redis` and `docker.io/library/redis:latest` are one image. Podman puts `localhost/` before an
/// image that it built.
fn plain_image(image: &str) -> &str {
    image
        .trim_start_matches("docker.io/")
        .trim_start_matches("library/")
        .trim_start_matches("localhost/")
        .trim_end_matches(":latest")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_digest_counts_only_if_it_is_claimed() {
        for (claimed, actual, is_same) in [
            ("redis:7", "docker.io/library/redis:7@sha256:aa", true),
            ("redis:7", "redis:8@sha256:aa", false),
            ("redis@sha256:aa", "redis:7@sha256:aa", true),
            ("redis:7@sha256:bb", "redis:7@sha256:aa", false),
            ("redis:7@sha256:aa", "redis:7", false),
        ] {
            assert_eq!(super::is_same_image(claimed, actual), is_same, "{claimed}");
        }
    }
}
