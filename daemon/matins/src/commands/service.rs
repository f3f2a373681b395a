//! `matins service`.

use matins_domain::Result;
use serde_json::json;

use super::Shell;
use crate::cli::ServiceCommand;
use crate::service::Service;
use crate::{lock, output};

pub fn run(shell: &Shell, command: &ServiceCommand) -> Result<()> {
    let service = Service::of(&shell.home)?;
    let text = match command {
        ServiceCommand::Install => service.install()?,
        ServiceCommand::Uninstall => service.uninstall()?,
    };
    let report = json!({ "installed": service.is_installed(), "file": service.file, "text": text });
    shell.output.show(&report, |_| text.clone());
    if service.is_installed() && lock::daemon(&shell.home)?.is_none() && !service.start_now() {
        output::remark("It is not running now. `matins start` starts it.");
    }
    Ok(())
}
