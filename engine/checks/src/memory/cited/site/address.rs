//! The address at which a site serves a page.

const PAGE_EXTENSIONS: [&str; 9] = [
    "md", "mdx", "rst", "ipynb", "html", "vue", "tsx", "jsx", "js",
];
const INDEX_NAMES: [&str; 3] = ["index", "_index", "readme"];

/// What is left of a page's path, or of a link to it, in the page's address.
pub fn route(path: &str) -> String {
    let lower_case = without_extension(path.trim_end_matches('/')).to_lowercase();
    let without_language = match lower_case.rsplit_once('.') {
        Some((stem, language)) if is_language(language) => stem,
        _ => &lower_case,
    };
    let mut names: Vec<&str> = without_language.split('/').map(without_number).collect();
    names.pop_if(|name| INDEX_NAMES.contains(name));
    names.join("/").replace([' ', '_'], "-")
}

pub fn is_page(file: &str) -> bool {
    without_extension(file) != file
}

pub fn without_extension(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((stem, extension)) if PAGE_EXTENSIONS.contains(&extension) => stem,
        _ => path,
    }
}

/// `02-setup` is served as `setup`.
fn without_number(name: &str) -> &str {
    let after_number = name.trim_start_matches(|char: char| char.is_ascii_digit());
    let rest = after_number.strip_prefix(['-', '_', '.']);
    rest.filter(|_| after_number != name).unwrap_or(name)
}

/// As in `en`, `zh-CN` and `pt_br`.
pub fn is_language(name: &str) -> bool {
    let (language, region) = name.split_once(['-', '_']).unwrap_or((name, ""));
    language.len() == 2
        && language.bytes().all(|byte| byte.is_ascii_lowercase())
        && region.len() <= 4
}
