//! Each command's own help: only the common options that matter to it, and an example. The others stay accepted.

use clap::{Arg, Command, CommandFactory};

use super::args::Arguments;

struct Page {
    /// The words after `aks-triage`.
    command: &'static str,
    /// The long names of the common options to show.
    options: &'static str,
    /// The values of `--format`, if there is a choice.
    formats: &'static str,
    example: &'static str,
}

const PAGES: &[Page] = &[
    Page {
        command: "batch",
        options: "output rules anonymize jobs verbose since until max-bytes max-entries max-nesting max-line",
        formats: "text, json, jsonl, csv, markdown, html",
        example: "batch bundles/ --format html --output fleet.html",
    },
    Page {
        command: "merge",
        options: "output anonymize verbose",
        formats: "text, json, jsonl, csv, markdown, html",
        example: "merge monday.jsonl tuesday.jsonl",
    },
    Page {
        command: "ssh",
        options: "output rules anonymize jobs verbose at since until",
        formats: "text, brief, json, markdown, html; for several nodes also jsonl and csv",
        example: "ssh azureuser@10.224.0.5 --probe --save node.zip -- -J jump.example.com",
    },
    Page {
        command: "az",
        options: "output rules anonymize verbose",
        formats: "text, json, jsonl, csv, markdown, html",
        example: "az -g shop-rg -n shop",
    },
    Page {
        command: "timeline",
        options: "output anonymize verbose since until",
        formats: "text, json",
        example: "timeline aks_logs.zip",
    },
    Page {
        command: "inspect",
        options: "output anonymize",
        formats: "text, json",
        example: "inspect aks_logs.zip",
    },
    Page {
        command: "show",
        options: "anonymize",
        formats: "text, json, jsonl",
        example: "show aks_logs.zip var/log/syslog:1204 -C 20",
    },
    Page {
        command: "grep",
        options: "anonymize since until",
        formats: "text, json, jsonl",
        example: "grep -i 'out of memory|oom-kill' aks_logs.zip --since 2h -C 3",
    },
    Page {
        command: "endpoints",
        options: "output rules anonymize verbose",
        formats: "text, json, csv",
        example: "endpoints aks_logs.zip --format csv --output allow-list.csv",
    },
    Page { command: "explain", options: "rules verbose", formats: "", example: "explain disk full" },
    Page { command: "rules", options: "rules", formats: "", example: "rules list" },
    Page {
        command: "rules list",
        options: "rules",
        formats: "text, json",
        example: "rules list --format json",
    },
    Page { command: "rules test", options: "rules", formats: "", example: "rules test --rules my-rules/" },
    Page {
        command: "rules why",
        options: "rules at since until",
        formats: "",
        example: "rules why disk.full aks_logs.zip",
    },
    Page { command: "generate", options: "output", formats: "", example: "generate completions bash" },
];

/// Ends the process with `error`, or with the adjusted help if that is what was asked for. Only now is the
/// whole tree of commands built, which a run that parses need not pay for.
pub(super) fn exit(error: clap::Error) -> Arguments {
    command().try_get_matches().err().filter(|it| it.kind() == error.kind()).unwrap_or(error).exit()
}

fn command() -> Command {
    let mut command = Arguments::command();
    // This hands the common options down to each command.
    command.build();
    adjust_below(&mut command, "", None);
    command
}

/// A command with no page of its own has its parent's.
fn adjust_below(parent: &mut Command, path: &str, inherited: Option<&Page>) {
    for command in parent.get_subcommands_mut() {
        let path = format!("{path} {}", command.get_name());
        let Some(page) = PAGES.iter().find(|page| page.command == path.trim_start()).or(inherited) else {
            continue;
        };
        adjust_below(command, &path, Some(page));
        *command = std::mem::take(command)
            .mut_args(|option| page.adjust(option))
            .after_help(format!("Example:\n  aks-triage {}", page.example));
    }
}

impl Page {
    fn adjust(&self, option: Arg) -> Arg {
        match option.get_long().filter(|_| option.is_global_set()) {
            Some("format") if !self.formats.is_empty() => {
                option.help(format!("One of {}", self.formats)).hide_possible_values(true)
            }
            Some(name) if !self.options.split(' ').any(|shown| shown == name) => option.hide(true),
            _ => option,
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[test]
    fn every_command_has_an_example_that_parses() {
        for command in command().get_subcommands() {
            let example =
                command.get_after_help().unwrap_or_else(|| panic!("{command} has no page")).to_string();
            let words = example.replace("'out of memory|oom-kill'", "word");
            assert!(Arguments::try_parse_from(words.split_whitespace().skip(1)).is_ok(), "{example}");
        }
    }

    #[test]
    fn an_option_that_is_not_shown_is_still_accepted() {
        let help = command().find_subcommand_mut("grep").unwrap().render_help().to_string();
        assert!(
            help.contains("--since") && help.contains("--count") && !help.contains("--baseline"),
            "{help}"
        );
        assert!(Arguments::try_parse_from(["aks-triage", "grep", "a", "b", "--baseline", "c"]).is_ok());
    }
}
