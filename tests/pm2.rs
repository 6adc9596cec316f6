//! pm2, as a stand-in daemon with pm2 7's socket protocol and its cluster mode, in which the daemon holds the port.
#![cfg(target_os = "linux")]

use crate::need;
use crate::support::{Project, free_port, unique};

const DAEMON: &str = r#"
import json, struct, subprocess, threading
home = os.environ["PM2_HOME"]
os.makedirs(home)
open(home + "/pm2.pid", "w").write(str(os.getpid()))
shared = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
def app(name, status, mode="fork_mode"):
    packed = {"pm2_env": json.dumps({"STAGE": "live", "WORKERS": 2})} if mode == "cluster_mode" else {}
    pid = subprocess.Popen(["sleep", "600"], env={**os.environ, "STAGE": "old", **packed}).pid if status == "online" else 0
    state = {"status": status, "exec_mode": mode, "restart_time": 15, "exit_code": 1, "TOKEN": "hunter2"}
    return {"name": os.environ["PREFIX"] + name, "pid": pid, "pm2_env": state}
apps = [app("web", "online", "cluster_mode"), app("web", "online", "cluster_mode"), app("job", "online"),
        app("off", "stopped"), app("bad", "errored")]
rpc = socket.socket(socket.AF_UNIX)
rpc.bind(home + "/rpc.sock")
rpc.listen()
def serve():
    while True:
        peer = rpc.accept()[0]
        asked = peer.recv(999)
        length, = struct.unpack(">I", asked[1:5])
        assert asked[0] == 0x12 and json.loads(asked[7:5 + length])["method"] == "getMonitorData"
        parts = [b"j:" + json.dumps({"args": [apps]}).encode(), b"s:1"]
        peer.sendall(b"\x12" + b"".join(struct.pack(">I", len(it)) + it for it in parts))
threading.Thread(target=serve, daemon=True).start()
"#;

#[test]
fn apps_are_read_from_the_daemon_and_none_is_started() {
    need!("python3");
    let mut project = Project::new();
    let app = unique("app");
    let port = free_port();
    let home = project.root.join("pm2");
    project
        .set("PM2_HOME", home.to_str().unwrap())
        .set("PORT", &port.to_string())
        .set("PREFIX", &app)
        .manifest(&format!(
            "[defaults.process]\n\
             startup = 'pm2'\n\
             [process]\n\
             {app}web = {{ count = 2, port = {port} }}\n\
             {app}job = {{ port = {port} }}\n\
             {app}off = {{}}\n\
             {app}bad = {{}}\n"
        ));
    assert_eq!(project.check(&[]).results(), ["process/not-running"; 4]);
    assert!(!home.exists());
    let daemon = project.python("daemon", DAEMON);
    let run = project.check(&[]);
    assert_eq!(
        run.says("exit code 1; restarted 15 times")
            .says("pm2 logs")
            .results(),
        [
            "pass",
            "process/port",
            "process/not-running",
            "process/unhealthy"
        ]
    );
    assert!(!project.every_output().contains("hunter2"));
    let mut in_cluster = Project::with(&format!(
        "[process]\n\
         web = {{ subject = '{app}web', startup = 'pm2' }}\n\
         [env]\n\
         STAGE = {{ from = 'process:web', equals = 'live' }}\n\
         WORKERS = {{ from = 'process:web', equals = '2' }}\n"
    ));
    in_cluster.set("PM2_HOME", home.to_str().unwrap());
    assert_eq!(in_cluster.check(&[]).results(), ["pass"; 3]);
    drop(daemon);
    assert_eq!(project.check(&[]).results(), ["process/not-running"; 4]);
}
