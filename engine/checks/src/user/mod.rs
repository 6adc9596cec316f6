//! Claims about the host's users.

use serde_json::{Value, json};
use truth_model::code::Code;
use truth_observe::system::{Account, User};

use crate::claim::{About, Context, Declaration, Keys, Kind};
use crate::resource::{Expected, Property, Resource, Stop, Wording, seen};

const ABOUT: About = About {
    table: "Users of this host, by name",
    keys: &[
        ("exists", "false: there must be no such user"),
        ("uid", "The user's id"),
        ("gid", "The id of the user's main group"),
        ("groups", "Groups that the user is in, among others"),
        ("home", "The user's home folder"),
        ("shell", "The user's login shell"),
    ],
};

pub fn kind() -> Kind {
    Kind::new("user", &ABOUT, read)
}

/// Its attributes are named as its keys are.
pub struct UserClaim(pub Expected);

fn read(keys: &mut Keys, declaration: &mut Declaration) -> Option<UserClaim> {
    let mut expected = Expected::read(keys, declaration, "exists", &ABOUT.keys[1..]);
    expected.read_equal::<u32>(keys, "uid");
    expected.read_equal::<u32>(keys, "gid");
    expected.read_included(keys, "groups");
    expected.read_equal::<String>(keys, "home");
    expected.read_equal::<String>(keys, "shell");
    Some(UserClaim(expected))
}

impl Resource for UserClaim {
    type Item<'a> = &'a User;
    const WORDING: Wording = Wording {
        kind: "users",
        noun: "the user ",
        present: "exists",
        absent: "does not exist",
        missing: Code::UserMissing,
        unexpected: Code::UserUnexpected,
        differs: Code::UserAttribute,
    };

    fn expected(&self) -> &Expected {
        &self.0
    }

    fn find<'a>(&self, context: &Context<'a>) -> Result<Option<&'a User>, Stop> {
        let account = Account::parse(self.0.name.get());
        Ok(seen(context.system.users.get(&account)?)?.as_ref())
    }

    fn property(&self, user: &&User, name: &str, context: &Context) -> Result<Property, Stop> {
        Ok(match name {
            "uid" => Property::of(user.uid),
            "gid" => Property::of(user.gid),
            "home" => Property::of(user.home.as_str()),
            "shell" => Property::of(user.shell.as_str()),
            _ => Property::of(seen(context.system.memberships.get(&user.name)?)?.as_slice()),
        })
    }

    fn evidence(&self, user: &&User) -> Value {
        // A home folder would give away a name that came from the environment.
        let home = self.0.name.hidden_as().is_none().then_some(&user.home);
        json!({ "uid": user.uid, "gid": user.gid, "home": home, "shell": user.shell })
    }
}
