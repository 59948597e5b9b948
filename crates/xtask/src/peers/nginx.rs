//! nginx, which serves a real site to the crawlers.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::Result;

use crate::http::{Service, free_address};
use crate::process::Tool;

/// The installed program.
pub const NGINX: Tool = Tool { name: "nginx", source: "Debian's nginx-light" };

/// Serves the folder `site`, keeping nginx's own files in the empty folder `home`.
pub fn serve(site: &Path, home: &Path) -> Result<Service> {
    let address = free_address()?;
    // A link spares quoting the site's path in nginx's syntax.
    symlink(site, home.join("site"))?;
    let config = home.join("nginx.conf");
    fs::write(
        &config,
        include_str!("../../assets/nginx.conf").replace("ADDRESS", &address.to_string()),
    )?;

    let mut command = NGINX.command()?;
    command.arg("-p").arg(home).arg("-c").arg(config).args(["-e", "stderr"]);
    Service::start(&mut command, address, "/")
}
