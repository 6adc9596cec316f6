//! The host ports that a service's `ports` fix.

use std::ops::RangeInclusive;

use truth_syntax::document::Node;

use super::variables::{Filled, Invalid, Variables};

pub fn published(entries: &[Node], variables: &Variables) -> Result<Vec<Node>, Invalid> {
    let mut ports = Vec::new();
    for entry in entries {
        let is_long_syntax = entry.as_table().is_some();
        let written = if is_long_syntax {
            entry.get("published")
        } else {
            Some(entry)
        };
        let Some(written) = written else {
            continue;
        };
        let filled = variables.fill(written)?;
        let Some(host_ports) = fixed_host_ports(&filled.text, is_long_syntax) else {
            continue;
        };
        let range = parse_range(host_ports)
            .ok_or_else(|| Invalid::new(written.span, "this is not a port or a range of ports"))?;
        let hidden_as = filled.hidden_as.map(|text| format!("the port of `{text}`"));
        for port in range {
            let port = Filled {
                text: port.to_string(),
                hidden_as: hidden_as.clone(),
            };
            ports.push(Node::new(port.into_value(), written.span));
        }
    }
    Ok(ports)
}

/// The `8080` of `127.0.0.1:8080:80/tcp`, or `None` if the container engine chooses the port.
fn fixed_host_ports(text: &str, is_long_syntax: bool) -> Option<&str> {
    let without_protocol = text.split('/').next()?;
    let mut from_right = without_protocol.rsplit(':');
    let container_ports = if is_long_syntax {
        ""
    } else {
        from_right.next()?
    };
    let host_ports = from_right.next()?;
    let is_one_out_of_range = host_ports.contains('-') && !container_ports.contains('-');
    let is_chosen_by_engine = host_ports.is_empty() || host_ports == "0" || is_one_out_of_range;
    (!is_chosen_by_engine).then_some(host_ports)
}

fn parse_range(text: &str) -> Option<RangeInclusive<u16>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first.parse().ok()?..=last.parse().ok()?;
    (!range.is_empty()).then_some(range)
}
