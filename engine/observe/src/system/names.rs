//! Host names, through the system's resolver, so that `/etc/hosts` counts as it does for programs.

use std::net::IpAddr;

use dns_lookup::LookupErrorKind;

use crate::observed::ObserveError;

/// The list is empty only if the resolver says that the name has no address.
pub fn addresses(name: String) -> Result<Vec<IpAddr>, ObserveError> {
    let mut addresses: Vec<IpAddr> = match dns_lookup::lookup_host(&name) {
        Ok(found) => found.collect(),
        Err(error)
            if matches!(
                error.kind(),
                LookupErrorKind::NoName | LookupErrorKind::NoData
            ) =>
        {
            Vec::new()
        }
        Err(_) => {
            let error = ObserveError::failed("the name server gives no answer");
            return Err(error.with_remedy("check the network, and the servers in /etc/resolv.conf"));
        }
    };
    addresses.sort();
    addresses.dedup();
    Ok(addresses)
}
