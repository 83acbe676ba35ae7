//! The `[[links]]` in a note.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

/// The id that each link names, without any `|label` or `#heading`. Code holds no links.
pub fn links(body: &str) -> Vec<String> {
    if !body.contains("[[") {
        return Vec::new();
    }
    let target = |event| match event {
        Event::Start(Tag::Link { link_type: LinkType::WikiLink { .. }, dest_url, .. }) => {
            Some(dest_url.split('#').next()?.trim().to_owned()).filter(|id| !id.is_empty())
        }
        _ => None,
    };
    Parser::new_ext(body, Options::ENABLE_WIKILINKS).filter_map(target).collect()
}
