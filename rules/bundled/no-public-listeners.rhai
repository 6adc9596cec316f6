//! Nothing listens on TCP beyond loopback, except the ports and process names in `allow`.

fn defaults() {
    #{ allow: [22] }
}

let allows_names = params.allow.some(|entry| type_of(entry) == "string");
// A port can have several sockets, such as one for IPv4 and one for IPv6.
let reported_ports = [];

for socket in listeners() {
    // `public` is a reserved word in rhai, so it cannot follow a dot.
    let is_public_tcp = socket.protocol == "tcp" && socket["public"];
    let is_allowed = socket.port in params.allow || socket.process in params.allow;
    if !is_public_tcp || is_allowed || socket.port in reported_ports {
        continue;
    }
    reported_ports.push(socket.port);
    if socket.process == () && allows_names {
        let doubt = "this user cannot see whether an allowed process holds it";
        undecided(`port ${socket.port} is public, and ${doubt}`);
    } else {
        let holder = socket.process ?? "a process";
        fail(`${holder} listens on ${socket.address}, port ${socket.port}`, #{
            help: "bind it to 127.0.0.1, or list its port or name in `allow`",
        });
    }
}
