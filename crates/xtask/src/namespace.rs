//! A network namespace with only loopback. The real sites link outward, and no crawler or peer
//! under test may follow.

use std::os::unix::process::CommandExt;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::process::{Tool, output};
use crate::trawline::{BINARY_VARIABLE, Trawline};

const UNSHARE: Tool = Tool { name: "unshare", source: "Debian's util-linux" };
const IP: Tool = Tool { name: "ip", source: "Debian's iproute2" };

/// Tells the restarted process which namespace it has left.
const OUTER_VARIABLE: &str = "XTASK_OUTER_NAMESPACE";

/// Restarts this program, with the same arguments, in a new namespace, and returns only there.
///
/// Whatever comes before this call therefore runs twice, and must find its work cached the second
/// time. The binary is handed over so that it is not built again.
pub fn enter(trawline: &Trawline) -> Result<()> {
    let current = fs::read_link("/proc/self/ns/net").context("this task needs Linux")?;
    if let Some(outer) = env::var_os(OUTER_VARIABLE) {
        ensure!(outer != current, "still in the outer network namespace: unset {OUTER_VARIABLE}");
        return output(IP.command()?.args(["link", "set", "lo", "up"])).map(drop);
    }

    let mut unshare = UNSHARE.command()?;
    if !rustix::process::geteuid().is_root() {
        unshare.arg("--map-root-user");
    }
    unshare.arg("--net").arg(env::current_exe()?).args(env::args_os().skip(1));
    unshare.env(OUTER_VARIABLE, current).env(BINARY_VARIABLE, trawline.binary());
    unshare.env("NO_PROXY", "127.0.0.1");
    Err(unshare.exec()).context("can't enter a network namespace")
}
