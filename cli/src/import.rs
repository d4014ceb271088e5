//! `farcall import`.

use std::path::PathBuf;

use farcall_wsdl::rust::Generator;

use crate::Failure;
use crate::source::Sources;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A file or a URL
    wsdl: String,
    /// Writes the code here, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Keeps only these operations and their types, which compiles much sooner
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    only: Vec<String>,
}

pub(crate) fn run(arguments: &Arguments, sources: &Sources<'_>) -> Result<(), Failure> {
    let mut import = sources.wsdl(&arguments.wsdl)?;
    if !arguments.only.is_empty() {
        import = import.only(&arguments.only).map_err(Failure::usage)?;
    }
    let code = Generator::new(&import).generate();
    match &arguments.output {
        Some(path) => std::fs::write(path, code).map_err(|error| {
            Failure::usage(format_args!("cannot write {}: {error}", path.display()))
        }),
        None => crate::print(code),
    }
}
