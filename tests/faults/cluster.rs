//! A PostgreSQL cluster that belongs to one test, which may crash and freeze it.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::Duration,
};

use sqlx::{Connection, PgConnection};
use tempfile::TempDir;
use tokio::time::sleep;

use crate::support::eventually;

const SETTINGS: [&str; 3] = [
    "--listen_addresses=",
    "--max_connections=200",
    // The machine stays up, so a write that was not synced is as safe as one that was.
    "--fsync=off",
];

/// Waits for its standard input to close, which happens however the test ends, even by SIGKILL.
/// Then it stops the server, which ends its own children, frozen or not, and removes the folder.
const CLEAN_UP: &str = r#"
read -r _
if [ -f "$2/data/postmaster.pid" ]; then
    kill -s CONT "$(head -n 1 "$2/data/postmaster.pid")"
    "$1/pg_ctl" stop --pgdata "$2/data" --mode immediate --silent
fi
rm -rf "$2"
"#;

/// It listens only on a socket in its own folder, so no port can be taken while it is down.
pub struct Cluster {
    installation: Installation,
    server: Option<Child>,
    cleaner: Child,
    folder: TempDir,
}

/// PostgreSQL's programs, and who runs them.
struct Installation {
    programs: PathBuf,
    /// The user and group ids of `postgres` if the test runs as root, which PostgreSQL refuses.
    owner: Option<(u32, u32)>,
}

impl Cluster {
    /// Makes a new cluster, and waits until it answers.
    pub async fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let owner = make_private(folder.path());
        let installation = Installation { programs: find_programs(), owner };
        let mut cleaner = installation.command("sh");
        cleaner.args(["-c", CLEAN_UP, "sh"]).arg(&installation.programs).arg(folder.path());
        let cleaner = cleaner.stdin(Stdio::piped()).spawn().unwrap();
        let mut cluster = Self { installation, server: None, cleaner, folder };

        let mut initdb = cluster.program("initdb");
        initdb.args(["--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-sync"]);
        let made = initdb.arg("--no-locale").output().unwrap();
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
        cluster.serve().await;
        cluster
    }

    /// For `STORELINK_DATABASE_URL`.
    pub fn url(&self) -> String {
        format!("postgres://postgres@localhost/postgres?host={}", self.folder.path().display())
    }

    /// SIGSTOP to every process, and SIGCONT after `length`.
    pub async fn freeze_for(&self, length: Duration) {
        let processes = self.stop_server().await;
        signal("STOP", &processes);
        sleep(length).await;
        signal("CONT", &processes);
    }

    /// SIGKILL to every process, and a restart after `length`. Returns once it has recovered.
    pub async fn crash_for(&mut self, length: Duration) {
        signal("KILL", &self.stop_server().await);
        // The file names a process id that is about to be free for others.
        fs::remove_file(self.folder.path().join("data/postmaster.pid")).unwrap();
        self.server.take().unwrap().wait().unwrap();
        sleep(length).await;
        self.serve().await;
    }

    /// Stops the server's main process, and gives the ids of its children and then its own. While
    /// it is stopped it neither starts nor reaps a child, so the ids are all, and only, its own.
    async fn stop_server(&self) -> Vec<u32> {
        let server = self.server.as_ref().unwrap().id();
        signal("STOP", &[server]);
        let is_stopped = || state_and_parent(server).is_some_and(|(state, _)| state == "T");
        eventually("PostgreSQL stops", is_stopped).await;
        let entries = fs::read_dir("/proc").unwrap();
        let ids = entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        let is_child = |id: &u32| state_and_parent(*id).is_some_and(|(_, parent)| parent == server);
        ids.filter(is_child).chain([server]).collect()
    }

    async fn serve(&mut self) {
        let log = self.folder.path().join("log");
        for _ in 0..1200 {
            // After a crash it refuses to start until the last of the old processes has gone.
            if self.server.as_mut().is_none_or(|server| server.try_wait().unwrap().is_some()) {
                let mut server = self.program("postgres");
                server.args(SETTINGS).arg("-k").arg(self.folder.path());
                server.stderr(fs::File::create(&log).unwrap());
                self.server = Some(server.spawn().unwrap());
            }
            if PgConnection::connect(&self.url()).await.is_ok() {
                return;
            }
            sleep(Duration::from_millis(100)).await;
        }
        panic!("PostgreSQL did not start:\n{}", fs::read_to_string(log).unwrap());
    }

    fn program(&self, name: &str) -> Command {
        let mut command = self.installation.command(self.installation.programs.join(name));
        command.arg("-D").arg(self.folder.path().join("data"));
        command
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Waiting closes its standard input first.
        let _ = self.cleaner.wait();
        if let Some(server) = &mut self.server {
            let _ = server.kill();
            let _ = server.wait();
        }
    }
}

impl Installation {
    /// In a process group of its own, so that Ctrl-C ends the test and leaves the rest to [`CLEAN_UP`].
    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir("/").stdin(Stdio::null()).stdout(Stdio::null());
        #[cfg(unix)]
        {
            use std::os::unix::process::CommandExt;
            command.process_group(0);
            if let Some((user, group)) = self.owner {
                command.uid(user).gid(group);
            }
        }
        command
    }
}

/// Closes the folder to other users, since whoever reaches the socket is trusted. Gives its new
/// owner, if the test runs as root.
#[cfg(unix)]
fn make_private(folder: &Path) -> Option<(u32, u32)> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    fs::set_permissions(folder, fs::Permissions::from_mode(0o700)).unwrap();
    let is_root = fs::metadata(folder).unwrap().uid() == 0;
    let (user, group) = is_root.then(|| (id_of_postgres("-u"), id_of_postgres("-g")))?;
    chown(folder, Some(user), Some(group)).unwrap();
    Some((user, group))
}

#[cfg(not(unix))]
fn make_private(_: &Path) -> Option<(u32, u32)> {
    panic!("this test needs Linux")
}

/// Debian's newest version, else the one on `PATH`.
fn find_programs() -> PathBuf {
    let entries = fs::read_dir("/usr/lib/postgresql").into_iter().flatten();
    let mut versions: Vec<u32> =
        entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect();
    versions.sort();
    let debian = versions.iter().rev().map(|it| format!("/usr/lib/postgresql/{it}/bin").into());
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut folders = debian.chain(std::env::split_paths(&path));
    let found = folders.find(|folder| folder.join("initdb").exists());
    found.expect("initdb is under /usr/lib/postgresql/*/bin or on PATH")
}

fn id_of_postgres(flag: &str) -> u32 {
    let output = Command::new("id").args([flag, "postgres"]).output().unwrap();
    String::from_utf8_lossy(&output.stdout).trim().parse().expect("a user named postgres")
}

fn signal(name: &str, processes: &[u32]) {
    let mut kill = Command::new("sh");
    kill.args(["-c", r#"kill -s "$@""#, "sh", name]).args(processes.iter().map(u32::to_string));
    assert!(kill.status().unwrap().success(), "kill -s {name} {processes:?}");
}

/// The two fields that follow the bracketed name in `/proc/ID/stat`.
fn state_and_parent(process: u32) -> Option<(String, u32)> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    Some((fields.next()?.into(), fields.next()?.parse().ok()?))
}
