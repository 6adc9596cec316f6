//! Nothing listens on TCP beyond loopback, but for the ports and process names in `allow`.

fn defaults() {
    #{ allow: [22] }
}

let reported = [];
for socket in listeners() {
    let is_allowed = socket.port in params.allow || socket.process in params.allow;
    if socket.protocol != "tcp" || !socket["public"] || is_allowed || socket.port in reported {
        continue;
    }
    reported.push(socket.port);
    if socket.process == () && params.allow.some(|it| type_of(it) == "string") {
        undecided(`port ${socket.port} is public, and this user cannot see whether an allowed process holds it`);
    } else {
        fail(`${socket.process ?? "a process"} listens on ${socket.address}, port ${socket.port}`, #{
            help: "bind it to 127.0.0.1, or list its port or name in `allow`",
        });
    }
}
