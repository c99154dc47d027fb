//! The `aks-triage` command.

fn main() -> std::process::ExitCode {
    aks_triage::run_command_line()
}
