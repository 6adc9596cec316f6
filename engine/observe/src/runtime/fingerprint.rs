//! Settings as a snapshot stores them, so that any change shows and no value does.

use std::num::NonZeroU32;

use rayon::prelude::*;
use ring::pbkdf2;
use serde_json::{Map, Value};
use truth_model::secret::{is_credential, without_credentials};

use super::CapturedFolder;

const CREDENTIAL: &str = "(a credential)";
/// A value may be a secret that does not look like one, so each guess at it is made costly.
const ITERATIONS: NonZeroU32 = NonZeroU32::new(4096).expect("it is not 0");
const LENGTH: usize = 16;

impl CapturedFolder {
    /// The same tree, with a fingerprint for each value. A list is one value. `path` says where
    /// the tree is, so that equal values in two places get different fingerprints.
    pub fn fingerprints(&self, path: &str, tree: &Value) -> Value {
        let Value::Object(fields) = tree else {
            return self.fingerprint(path, tree);
        };
        let fields: Vec<(&String, &Value)> = fields.iter().collect();
        let stored = fields.into_par_iter().map(|(key, field)| {
            let key = self.stable_text(key);
            let stored = match field.as_str() {
                Some(text) if is_credential(&key, text) => CREDENTIAL.into(),
                _ => self.fingerprints(&format!("{path}.{key}"), field),
            };
            (key, stored)
        });
        Map::from_iter(stored.collect::<Vec<_>>()).into()
    }

    /// One fingerprint for the whole value. What has no room for a secret is kept as it is.
    pub fn fingerprint(&self, path: &str, value: &Value) -> Value {
        if value.is_null() || value.is_boolean() || value.as_array().is_some_and(Vec::is_empty) {
            return value.clone();
        }
        let mut stable = self.stable(value);
        stable.sort_all_objects();
        let mut fingerprint = [0; LENGTH];
        let salt = format!("truth-baseline {path}");
        pbkdf2::derive(
            pbkdf2::PBKDF2_HMAC_SHA256,
            ITERATIONS,
            salt.as_bytes(),
            stable.to_string().as_bytes(),
            &mut fingerprint,
        );
        format!("fingerprint:{}", hex::encode(fingerprint)).into()
    }

    /// The value without what may change with no drift: credentials, and where the folder is.
    fn stable(&self, value: &Value) -> Value {
        let named = |name: &str, value: &Value| match value.as_str() {
            Some(text) if is_credential(name, text) => CREDENTIAL.into(),
            _ => self.stable(value),
        };
        match value {
            Value::String(text) => self.stable_text(text).into(),
            Value::Object(fields) => {
                let fields = fields.iter();
                fields
                    .map(|(key, field)| (self.stable_text(key), named(key, field)))
                    .collect()
            }
            // In a list of arguments, an option names the item after it.
            Value::Array(items) => {
                let names = std::iter::once("").chain(items.iter().map(option_name));
                names
                    .zip(items)
                    .map(|(name, item)| named(name, item))
                    .collect()
            }
            other => other.clone(),
        }
    }

    fn stable_text(&self, text: &str) -> String {
        without_credentials(&self.with_portable_folders(text))
    }
}

fn option_name(argument: &Value) -> &str {
    let text = argument.as_str().unwrap_or_default();
    if text.starts_with("--") && !text.contains('=') {
        text
    } else {
        ""
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use serde_json::json;

    use super::*;

    fn stored(folder: &str, settings: Value) -> Value {
        CapturedFolder::at(Path::new(folder)).fingerprints("", &settings)
    }

    #[test]
    fn another_credential_or_checkout_is_no_change() {
        let settings = |folder: &str, secret: &str| {
            let server = json!({
                "args": [format!("{folder}/server.js"), "--token", secret, format!("--api-key={secret}")],
                "url": format!("https://me:{secret}@example.test/"),
                "env": { "GITHUB_TOKEN": secret },
            });
            stored(folder, json!({ format!("{folder}/a"): server }))
        };
        assert_eq!(settings("/srv/a", "one"), settings("/opt/b", "two"));
    }

    #[test]
    fn equal_values_have_different_fingerprints_in_different_places() {
        let both = stored("/srv", json!({ "a": "same", "b": "same" }));
        assert_ne!(both["a"], both["b"]);
    }
}
