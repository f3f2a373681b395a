use clap::Args;

#[derive(Args)]
#[group(multiple = false)]
pub struct SecretArgs {
    /// Read the password, key or token from standard input, and store it
    #[arg(long)]
    pub secret_stdin: bool,
    /// Take it from this environment variable whenever it is needed
    #[arg(long, value_name = "NAME")]
    pub secret_env: Option<String>,
    /// Take it from the first line of this file
    #[arg(long, value_name = "FILE")]
    pub secret_file: Option<String>,
    /// Take it from the first line that this prints, such as "pass show mail"; no shell is used
    #[arg(long, value_name = "COMMAND")]
    pub secret_command: Option<String>,
}
