//! Claims about the host's groups.

use serde_json::{Value, json};
use truth_model::code::Code;
use truth_observe::system::{Account, Group};

use crate::claim::{About, Context, Declaration, Keys, Kind};
use crate::resource::{Expected, Property, Resource, Stop, Wording, seen};

const ABOUT: About = About {
    table: "Groups of this host, by name",
    keys: &[
        ("exists", "false: there must be no such group"),
        ("gid", "The group's id"),
    ],
};

pub fn kind() -> Kind {
    Kind::new("group", &ABOUT, read)
}

/// Its one attribute is `gid`.
pub struct GroupClaim(pub Expected);

fn read(keys: &mut Keys, declaration: &mut Declaration) -> Option<GroupClaim> {
    let mut expected = Expected::read(keys, declaration, "exists", &ABOUT.keys[1..]);
    expected.read_equal::<u32>(keys, "gid");
    Some(GroupClaim(expected))
}

impl Resource for GroupClaim {
    type Item<'a> = &'a Group;
    const WORDING: Wording = Wording {
        kind: "groups",
        noun: "the group ",
        present: "exists",
        absent: "does not exist",
        missing: Code::GroupMissing,
        unexpected: Code::GroupUnexpected,
        differs: Code::GroupAttribute,
    };

    fn expected(&self) -> &Expected {
        &self.0
    }

    fn find<'a>(&self, context: &Context<'a>) -> Result<Option<&'a Group>, Stop> {
        let account = Account::parse(self.0.name.get());
        Ok(seen(context.system.groups.get(&account)?)?.as_ref())
    }

    fn property(&self, group: &&Group, _: &str, _: &Context) -> Result<Property, Stop> {
        Ok(Property::of(group.gid))
    }

    fn evidence(&self, group: &&Group) -> Value {
        json!({ "gid": group.gid })
    }
}
